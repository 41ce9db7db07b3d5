"""Good files for each of our parsers, and ways to damage them. scripts/fuzz.py and tests/fuzz share these.

Whatever a file holds, its reader must give a usable result or raise SlickError.
"""

import json
import re
import shutil
import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import shapefile
import shapely

from slickdetect.detection import detect_scene
from slickdetect.errors import SlickError
from slickdetect.evaluation.tables.table import Roles, read_table
from slickdetect.geo.polygon_files import read_polygons
from slickdetect.learners import DEPLOYABLE, make_learner
from slickdetect.model import Model, Network, load_model
from slickdetect.model.score_scale import ScoreScale
from slickdetect.options import DetectionOptions
from slickdetect.scenes.opening import open_scene
from slickwatch.alerts.replay import answer
from slickwatch.store import Store
from tests.support.constructed_products import build_radarsat2, build_rcm, build_sentinel1
from tests.support.examples import feature_names, overlapping_classes
from tests.support.products import (
    Slick,
    sea_power,
    to_counts,
    true_lonlat,
    update_manifest,
    write_as_snap_does,
    write_image,
    zip_product,
)
from tests.support.service import new_home

_TOKEN = re.compile(rb'[-+]?\d[\d.eE+-]*|"[^"\n]{0,40}"|<(\w+)[^<>]*>[^<>]*</\1>|\[[^\[\]]*\]|[A-Za-z_]+')
_AWKWARD = (
    *b"0 -1 1 2 0.5 -0.0 1e-320 1e308 -1e308 1e39 1e999 91 180 -181 99999999999 nan inf 1,5".split(),
    *b'null true [] {} "" [[]] "\\ud800" \x00 \xff'.split(),
    *(b"", b"1 2", b"9" * 30, "\N{SUPERSCRIPT TWO}".encode()),
)
_DIMAP = """<Dimap_Document><DATASET_NAME>S1B_IW_GRDH_Cal</DATASET_NAME>
<PRODUCT_SCENE_RASTER_START_TIME>09-OCT-2017 14:15:32.094804</PRODUCT_SCENE_RASTER_START_TIME>
<Spectral_Band_Info><BAND_NAME>Sigma0_VV</BAND_NAME><PHYSICAL_UNIT>intensity</PHYSICAL_UNIT>
<NO_DATA_VALUE_USED>true</NO_DATA_VALUE_USED><NO_DATA_VALUE>0.0</NO_DATA_VALUE></Spectral_Band_Info>"""


@dataclass
class Sample:
    """A file that `read` accepts. One that was refused undamaged would test nothing, so that raises here.

    Of a file that is too large to rewrite each time, only the first `head_bytes` are damaged.
    """

    file: Path
    read: Callable[[], object]
    head_bytes: int | None = None

    def __post_init__(self):
        with self.file.open("rb") as file:
            self.good = file.read(self.head_bytes)
        self.read()

    def read_with(self, content):
        """Lets through every exception but a refusal."""
        try:
            self._write(content)
            with suppress(SlickError):
                self.read()
        finally:
            self._write(self.good)

    def _write(self, content):
        with self.file.open("r+b" if self.head_bytes else "wb") as file:
            file.write(content[: self.head_bytes])


def damaged(content, chance, *, keep_length=False):
    """With one number, word, list or element swapped. Random bytes seldom get past the syntax."""
    if not (tokens := list(_TOKEN.finditer(content))):
        return content
    old = chance.choice(tokens)
    new = chance.choice([*_AWKWARD, *(chance.choice(tokens)[0] for _ in range(5)), old[0] * 2])
    if chance.random() < 0.1:
        return content.replace(old[0], new.rjust(len(old[0]))[: len(old[0])] if keep_length else new)
    if keep_length:
        new = new.rjust(len(old[0]), b"0")[: len(old[0])]
    return content[: old.start()] + new + content[old.end() :]


def _search(path):
    json.dumps(detect_scene(path, load_model(), DetectionOptions(theta=0)).report, allow_nan=False)


def _sea(side):
    return sea_power((side, side), Slick(side // 2, side // 2, side / 2, side / 15))


def products(folder):
    sea = _sea(600)
    sentinel1 = build_sentinel1(folder, to_counts(sea * 600**2))
    samples = [
        Sample(file, partial(_search, product))
        for product in (build_radarsat2(folder, sea), build_rcm(folder, sea))
        for file in sorted(product.rglob("*.xml"))
    ]
    manifest = sentinel1 / "manifest.safe"
    whole = manifest.read_bytes()

    def search_with_true_sizes():
        try:
            update_manifest(sentinel1)
            _search(sentinel1)
        finally:
            manifest.write_bytes(whole)

    samples += [Sample(file, search_with_true_sizes) for file in sorted(sentinel1.rglob("*.xml"))]
    return [*samples, Sample(manifest, partial(_search, sentinel1))]


def headers(folder):
    counts = to_counts(_sea(100) * 1e6)
    tiff = write_image(folder / "a.tif", counts, names=["VV"])
    picture = folder / "b.png"
    cv2.imwrite(str(picture), (counts // 2).astype(np.uint8))
    sidecars = {
        "b.pgw": "0.0003\n0\n0\n-0.0003\n-40.5\n35.5\n",
        "b.prj": 'GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],'
        'PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]]',
        "c.png.aux.xml": "<PAMDataset><SRS>EPSG:32624</SRS>"
        "<GeoTransform>500000, 30, 0, 4000000, 0, -30</GeoTransform></PAMDataset>",
    }
    shutil.copy(picture, folder / "c.png")
    samples = [Sample(tiff, partial(_search, tiff), head_bytes=1000)]
    for name, text in sidecars.items():
        (folder / name).write_text(text)
        samples.append(Sample(folder / name, partial(_search, folder / f"{name[0]}.png")))
    columns, rows = (axis.ravel() + 0.5 for axis in np.meshgrid(np.arange(110), np.arange(110)))
    tie_points = np.column_stack([columns, rows, 0 * rows, *true_lonlat(columns, rows), 0 * rows])
    # The large one has more tie points than GDAL reads; the small one's text is within the fuzzer's reach.
    large = write_as_snap_does(folder / "large.tif", _sea(110), _DIMAP, tie_points)
    tiny = write_as_snap_does(folder / "tiny.tif", _sea(16), _DIMAP, tie_points[[0, 15, 1650, 1665]])
    samples += [Sample(large, partial(_search, large), head_bytes=256), Sample(tiny, partial(_search, tiny))]
    small = write_image(folder / "small.tif", counts[:16, :16])
    archive = zip_product(small, folder / "small.zip")
    return [*samples, Sample(archive, partial(_search, archive))]


def real_headers(folder, data):
    """Headers that cannot be constructed faithfully, over empty pixels, and so only opened."""

    def opening(path):
        scratch = folder / f"scratch{path.suffix}"
        scratch.mkdir()
        return partial(open_scene, path, DetectionOptions(), scratch)

    samples, source = [], next(data.glob("products/*/*.D")).with_suffix(".L")
    leader = Path(shutil.copyfile(source, folder / source.name))
    for pattern, size, head_bytes in (("*.E1", 149_694_152, 19_962), ("*.D", 68_690_112, 720)):
        source = next(data.glob(f"products/*/{pattern}"))
        path = Path(shutil.copyfile(source, folder / source.name))
        with path.open("r+b") as file:
            file.truncate(size)
        samples.append(Sample(path, opening(path), head_bytes))
    return [*samples, Sample(leader, samples[-1].read, 6000)]


def tables(folder):
    rows = [[1 + row // 3, 0.5 * row, -row, ("oil", "no")[row % 2]] for row in range(9)]
    plain = "".join(",".join(map(str, row)) + "\n" for row in rows)
    texts = {
        "plain.csv": plain.replace("oil", "1").replace("no", "0"),
        "excel.csv": '\ufeffimage;"a b";c;class\r\n' + plain.replace(",", ";").replace(".", ","),
        "titled.tsv": "Regions\n# a comment\nimage\ta\tc\tclass\n" + plain.replace(",", "\t"),
    }

    def read(path, roles):
        table = read_table(path, roles)
        assert table.X.shape == (len(table.positive), len(table.feature_names))
        make_learner("shrink").fit(table.X, table.positive)

    for name, text in texts.items():
        (folder / name).write_text(text)
    return [
        Sample(folder / name, partial(read, folder / name, roles))
        for name in texts
        for roles in (
            Roles(),
            Roles(batch="1", drop=["2"]),
            Roles(batch_restart="1", positive="1" if name == "plain.csv" else "oil"),
        )
    ]


def replay(folder):
    outbox = Store(new_home(folder / "home")).outbox
    for _ in range(5):
        outbox.append("alert", b'{"schema":1}')
    requests = [{"after": None}, {"after": outbox.head()._asdict()}, {"last_s": 3600}]

    def read(path):
        header = json.loads(answer(outbox, path.read_bytes())[0])
        assert header["status"] in ("ok", "reset", "pruned", "error")
        if header["status"] == "error":
            raise SlickError(header)

    for number, request in enumerate(requests):
        (folder / f"{number}.json").write_text(json.dumps(request))
    return [Sample(path, partial(read, path)) for path in sorted(folder.glob("*.json"))]


def models(folder):
    X, y = overlapping_classes(rows=30, features=3)

    def read(path):
        model = load_model(path)
        rows = np.resize(X, (len(X), len(model.feature_names)))
        evidence, scores = model.score(rows)
        assert np.isfinite(evidence).all()
        assert ((scores > 0) & (scores < 1)).all()
        json.dumps([model.summary(), model.explain(rows[0])], allow_nan=False)

    for name in DEPLOYABLE:
        learner = make_learner(name).fit(X, y)
        scale = ScoreScale.fit(learner.decision_function(X + 0.5))
        about = {"feature_names": feature_names(X), "feature_version": 1, "default_theta": 0.9}
        Model(learner=learner, networks={"tiny": Network.of(b"onnx")}, scale=scale, **about).save(
            folder / f"{name}.json"
        )
    return [Sample(path, partial(read, path)) for path in sorted(folder.glob("*.json"))]


def zones(folder):
    ring = [[170, 0], [170, 10], [-170, 10], [-170, 0], [170, 0]]
    hole = [[172, 2], [174, 2], [174, 4], [172, 2]]
    geometries = [
        {"type": "Polygon", "coordinates": [ring, hole]},
        {"type": "GeometryCollection", "geometries": [{"type": "MultiPolygon", "coordinates": [[hole]]}]},
    ]
    features = [{"type": "Feature", "properties": {"name": "a"}, "geometry": each} for each in geometries]
    (folder / "plain.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    utm = {"type": "Polygon", "coordinates": [[[500_000 + 1000 * x, 4_000_000 + 1000 * y] for x, y in hole]]}
    crs = {"type": "name", "properties": {"name": "EPSG:32624"}}
    (folder / "utm.geojson").write_text(json.dumps({**utm, "crs": crs}))
    with shapefile.Writer(folder / "z") as writer:
        writer.field("name", "C", 8)
        writer.poly([ring, hole])
        writer.record("a")
    with zipfile.ZipFile(folder / "z.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for suffix in (".shp", ".shx", ".dbf"):
            archive.write(folder / f"z{suffix}", f"z{suffix}")

    def read(path):
        for name, area in read_polygons(path):
            name.encode()
            assert shapely.is_valid(area)

    parts = (".shx", ".dbf")
    return [
        Sample(path, partial(read, path.with_suffix(".shp") if path.suffix in parts else path))
        for path in sorted(folder.iterdir())
    ]


PARSERS = {parser.__name__: parser for parser in (products, headers, tables, replay, models, zones)}
