import json
import zipfile

import numpy as np
import pyogrio
import pytest
import shapefile
import shapely
from pyproj import CRS, Transformer

from slickdetect.errors import UsageError
from slickdetect.geo.polygon_files import read_polygons
from slickdetect.geo.polygon_formats import MOST_BYTES

RING = [[3, 56], [4, 56], [4, 57], [3, 57], [3, 56]]
SQUARE = shapely.Polygon(RING)
NAME = "Røst Süd"


def feature(rings=(RING,), kind="Polygon", **properties):
    return {"type": "Feature", "properties": properties, "geometry": {"type": kind, "coordinates": rings}}


def collection(*features, **members):
    return {"type": "FeatureCollection", "features": features, **members}


def projected(crs, area=SQUARE):
    convert = Transformer.from_crs(4326, crs, always_xy=True).transform
    return shapely.get_coordinates(
        shapely.transform(area.segmentize(0.05), convert, interleaved=False)
    ).tolist()


def save_shapefile(path, rings=(RING,), crs=None, encoding="utf-8", name=NAME):
    with shapefile.Writer(path, encoding=encoding) as writer:
        writer.field("NAME", "C", 40)
        writer.poly([list(ring) for ring in rings])
        writer.record(name)
    if crs:
        path.with_suffix(".prj").write_text(CRS(crs).to_wkt("WKT1_ESRI"))
    return path


@pytest.fixture
def read(tmp_path):
    def save_and_read(document):
        path = tmp_path / "zones.geojson"
        path.write_bytes(document if isinstance(document, bytes) else json.dumps(document).encode())
        return read_polygons(path)

    return save_and_read


def assert_is_the_square(polygons, name=NAME):
    [(found_name, area)] = polygons
    assert found_name == name
    assert area.is_valid
    assert area.symmetric_difference(SQUARE).area < 1e-3


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_geojson_as_windows_editors_save_it(read, encoding):
    text = json.dumps(collection(feature(name=NAME)), ensure_ascii=False, indent=1).replace("\n", "\r\n")
    assert_is_the_square(read(text.encode(encoding)))


@pytest.mark.parametrize(
    "document",
    [
        feature(Name=NAME),
        feature([RING[::-1]], title=f" {NAME}\n\0"),
        feature([RING[:-1]], name=None, NAVN=NAME),
        feature([[[*point, 0.0] for point in RING]], fill="#555", park_name=NAME),
        feature([[RING]], "MultiPolygon", name=NAME),
        collection({"type": "Feature", "properties": None, "geometry": None}, feature(name=NAME)),
        *(
            collection(feature([ring], name=NAME), crs={"type": "name", "properties": {"name": crs}})
            for crs, ring in [
                ("urn:ogc:def:crs:OGC:1.3:CRS84", RING),
                ("urn:ogc:def:crs:EPSG::4258", RING),
                ("urn:ogc:def:crs:EPSG::3035", projected(3035)),
            ]
        ),
    ],
)
def test_geojson_in_its_many_forms(read, document):
    assert_is_the_square(read(document))


def test_a_nameless_area_is_named_after_its_file(read):
    assert_is_the_square(read(feature()["geometry"]), name="zones 1")


@pytest.mark.parametrize("crs", [None, 4326, 32631, 3857, 3413])
def test_a_shapefile_in_any_coordinate_system(tmp_path, crs):
    path = save_shapefile(tmp_path / "zones.shp", [projected(crs or 4326)], crs)
    assert_is_the_square(read_polygons(path))


@pytest.mark.parametrize(
    ("cpg", "encoding", "name"),
    [
        ("1252", "cp1252", NAME),
        ("88591", "latin-1", NAME),
        ("ANSI 1251", "cp1251", "Шельф"),
        ("UTF-8\r\n", "utf-8", "海"),
    ],
)
def test_a_shapefile_declares_its_encoding(tmp_path, cpg, encoding, name):
    path = save_shapefile(tmp_path / "zones.shp", encoding=encoding, name=name)
    path.with_suffix(".cpg").write_text(cpg)
    assert_is_the_square(read_polygons(path), name)


def test_a_shapefile_zipped_in_a_folder_on_a_mac_with_capital_suffixes(tmp_path):
    save_shapefile(tmp_path / "zones.shp", [projected(32631)], 32631)
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for part in tmp_path.glob("zones.*"):
            archive.write(part, f"folder/{part.name.upper()}")
            archive.writestr(f"__MACOSX/folder/._{part.name}", b"junk")
    assert_is_the_square(read_polygons(tmp_path / "all.zip"))


def test_a_shapefiles_holes_and_parts(tmp_path):
    hole, island = shapely.box(3.2, 56.2, 3.4, 56.4), shapely.box(5, 56, 6, 57, ccw=False)
    path = save_shapefile(tmp_path / "zones.shp", [RING[::-1], hole.exterior.coords, island.exterior.coords])
    assert read_polygons(path)[0][1].equals((SQUARE - hole) | island)


@pytest.mark.parametrize(("west", "east"), [(179, -179), (179, 181), (-181, -179)])
def test_an_area_across_180_degrees_however_it_is_written(read, west, east):
    [(_, area)] = read(feature([[[west, 0], [east, 0], [east, 1], [west, 1], [west, 0]]]))
    assert area.equals(shapely.box(179, 0, 180, 1) | shapely.box(-180, 0, -179, 1))


def test_a_band_around_the_world_and_a_polar_cap(read, tmp_path):
    band = shapely.box(-180, 75, 180, 90)
    assert read(shapely.geometry.mapping(band))[0][1].equals(band)
    cap = shapely.Point(0, 0).buffer(1_000_000).exterior.coords
    [(_, area)] = read_polygons(save_shapefile(tmp_path / "ice.shp", [cap], 3413))
    assert area.bounds == pytest.approx((-180, 80.8, 180, 90), abs=0.05)
    assert area.area == pytest.approx(360 * 9.2, rel=0.01)


def test_a_ring_that_crosses_itself_keeps_both_lobes(read, tmp_path):
    bow = [[3, 56], [4, 57], [4, 56], [3, 57], [3, 56]]
    for [(_, area)] in read(feature([bow])), read_polygons(save_shapefile(tmp_path / "bow.shp", [bow])):
        assert area.is_valid
        assert area.area == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (b"", "is empty"),
        (b'{"type": "Polygon",\n}', "not valid JSON.*line"),
        ('{"name": "Süd"}'.encode("cp1252"), "not UTF-8"),
        ([1, 2], "not GeoJSON"),
        (collection(), "no polygons"),
        (feature([[[1, 103], [2, 103], [2, 104]]], name="Strait"), r"feature 1 \(Strait\).*swapped"),
        (feature([projected(32631)]), "seems projected"),
        (feature([3, 56], "Point"), "is a Point"),
        (feature(RING), "three or more"),
        (feature([[[3, 56], [4, None], [4, 57]]]), "three or more"),
        (feature([[[3, 56], [4, 56], [5, 56]]]), "no area"),
        (feature([[[120, 0], [-100, 0], [-100, 9], [120, 9]]]), "either way round"),
        (collection(feature(), crs={"properties": {"name": "EPSG:0"}}), "coordinate system .* not known"),
        (collection(feature(), crs={"properties": {"name": "EPSG:32631"}}), "seems to be in degrees"),
    ],
)
def test_a_bad_file_gets_one_line_naming_the_cause(read, document, cause):
    with pytest.raises(UsageError, match=rf"^\S+zones.geojson: .*{cause}.*$"):
        read(document)


@pytest.mark.parametrize("suffix", [".shp", ".dbf"])
def test_a_cut_shapefile_is_refused(tmp_path, suffix):
    path = save_shapefile(tmp_path / "zones.shp")
    part = path.with_suffix(suffix)
    part.write_bytes(part.read_bytes()[:-30])
    with pytest.raises(UsageError, match=r"cut off|damaged"):
        read_polygons(path)


def test_missing_oversized_and_foreign_files_are_refused(tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(MOST_BYTES + 1)
    for name in "page.zip", "zones.kml", "zones.gpkg", "zones.gml":
        (tmp_path / name).write_text("<html>")
    causes = {
        "huge.json": "limit",
        "page.zip": "zip",
        "zones.kml": "not KML",
        "zones.gpkg": "not a GeoPackage",
        "zones.gml": "not read",
        "gone": "No such",
        "": "not a file",
    }
    for name, cause in causes.items():
        with pytest.raises(UsageError, match=f": .*{cause}"):
            read_polygons(tmp_path / name)


def test_a_zip_of_countless_files_is_refused_before_any_is_read(tmp_path):
    with zipfile.ZipFile(tmp_path / "many.zip", "w") as archive:
        for number in range(5001):
            archive.writestr(f"{number}.shp", "")
    with pytest.raises(UsageError, match="more than 5,000 files"):
        read_polygons(tmp_path / "many.zip")


@pytest.mark.parametrize("crs", [4326, 32631])
def test_a_geopackage_in_any_coordinate_system(tmp_path, crs):
    shapes, names = shapely.to_wkb([shapely.Polygon(projected(crs))]), [np.array([NAME], object)]
    path = tmp_path / "zones.gpkg"
    pyogrio.raw.write(path, shapes, names, ["name"], geometry_type="Polygon", crs=f"EPSG:{crs}")
    assert_is_the_square(read_polygons(path))


def test_kml_and_kmz_as_google_earth_saves_them(tmp_path):
    ring = " ".join(f"{x},{y},0" for x, y in RING)
    (tmp_path / "zones.kml").write_text(
        '<?xml version="1.0" encoding="UTF-8"?><kml xmlns="http://www.opengis.net/kml/2.2"><Document><Folder>'
        f"<name>Places</name><Placemark><name>{NAME}</name><Polygon><outerBoundaryIs><LinearRing><coordinates>"
        f"{ring}</coordinates></LinearRing></outerBoundaryIs></Polygon></Placemark></Folder></Document></kml>",
        encoding="utf-8",
    )
    with zipfile.ZipFile(tmp_path / "zones.kmz", "w") as archive:
        archive.write(tmp_path / "zones.kml", "doc.kml")
    for name in "zones.kml", "zones.kmz":
        assert_is_the_square(read_polygons(tmp_path / name))


def test_a_shapefile_alone_or_with_a_bad_byte_in_a_name_is_read(tmp_path):
    path = save_shapefile(tmp_path / "zones.shp", encoding="cp1252")
    assert_is_the_square(read_polygons(path), "R\ufffdst S\ufffdd")
    for part in ".shx", ".dbf":
        path.with_suffix(part).unlink()
    assert_is_the_square(read_polygons(path), "zones 1")
