"""Classifies a whole scene into a GeoTIFF that lies on the input pixel for pixel."""

import tempfile
from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
from rasterio.control import GroundControlPoint
from rasterio.io import MemoryFile
from rasterio.windows import Window

from slickdetect.common.arrays import Array
from slickdetect.common.files import replacing
from slickdetect.geo.datasets import guarded, open_dataset
from slickdetect.geo.georeferencing import WGS84
from slickdetect.options import DetectionOptions
from slickdetect.pixels.classifier import Classifier
from slickdetect.pixels.features import Cells
from slickdetect.pixels.surface import Surface, read_surface
from slickdetect.scenes.opening import open_scene
from slickdetect.scenes.scene import Scene

_BLOCK_PX = 512
_CELLS_AT_ONCE = 32_768
_CONTROL_POINTS_A_SIDE = 15


def write_class_map(
    classifier: Classifier,
    path: Path,
    out: Path,
    options: DetectionOptions,
    threads: Executor,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, float]:
    """Returns each class's share of the pixels with data. `progress` is told rows done and rows in all."""
    with tempfile.TemporaryDirectory() as unpacked:
        scene = open_scene(path, options, Path(unpacked))
        surface = read_surface(scene, options, threads)
        position = _position(scene)
    classifier.check_kind(surface)
    width, height = surface.width, surface.height
    profile = {"width": width, "height": height, "count": 1, "dtype": "uint8", "nodata": 0, **position}
    layout = {"tiled": True, "blockxsize": _BLOCK_PX, "blockysize": _BLOCK_PX, "bigtiff": "if_safer"}
    counts, tops = np.zeros(256, np.int64), range(0, height, _BLOCK_PX)
    columns = surface.cell_columns(np.arange(width))
    # Compressed in memory first, because GDAL does not raise when the disk fills as it closes a file.
    with MemoryFile() as memory:
        with memory.open("GTiff", compress="deflate", zlevel=1, **profile, **layout) as file:
            file.write_colormap(
                1, {0: (0, 0, 0, 0)} | {each.id: (*each.rgb, 255) for each in classifier.classes}
            )
            file.set_band_description(1, "class")
            file.update_tags(1, **{f"CLASS_{each.id}": each.name for each in classifier.classes})
            file.update_tags(CLASSIFIER=classifier.id)
            for top, (cells, rows) in zip(
                tops, threads.map(partial(_strip, classifier, surface), tops), strict=True
            ):
                counts += np.bincount(cells.ravel(), minlength=256)
                file.write(cells.take(columns, 1)[rows], 1, window=Window(0, top, width, len(rows)))
                progress(top + len(rows), height)
        with replacing(out) as partial_file:
            partial_file.write_bytes(memory.getbuffer())
    _write_legend(classifier, out.with_name(f"{out.name}.aux.xml"))
    return {each.name: float(counts[each.id] / max(counts[1:].sum(), 1)) for each in classifier.classes}


def _strip(classifier: Classifier, surface: Surface, top: int) -> tuple[Array, Array]:
    """The classes of the cells under a row of blocks, and which row of them each row of pixels takes."""
    rows = surface.cell_rows(np.arange(top, min(top + _BLOCK_PX, surface.height)))
    down, across = np.arange(rows[0], rows[-1] + 1)[:, None], np.arange(surface.planes.shape[2])
    parts = np.array_split(across, min(len(across), 1 + down.size * across.size // _CELLS_AT_ONCE))
    return np.hstack([Cells(surface, part, down).answers(classifier.tree) for part in parts]), rows - rows[0]


def _position(scene: Scene) -> dict[str, Any]:
    """The file's own transform if it has one, or else control points from the scene's geolocation."""
    with guarded(), open_dataset(scene.raster.source, scene.raster.driver) as dataset:
        if not dataset.transform.is_identity and (dataset.crs or scene.geolocation is None):
            return {"transform": dataset.transform, "crs": dataset.crs}
    if scene.geolocation is None:
        return {}
    shares = np.linspace(0, 1, _CONTROL_POINTS_A_SIDE)
    columns, rows = (
        axis.ravel() for axis in np.meshgrid(shares * scene.raster.width, shares * scene.raster.height)
    )
    lons, lats = scene.geolocation.to_lonlat(columns, rows)
    points = zip(rows, columns, np.unwrap(lons, period=360), lats, strict=True)
    return {"gcps": [GroundControlPoint(*point) for point in points], "crs": WGS84}


def _write_legend(classifier: Classifier, path: Path) -> None:
    """A GIS takes a legend's names from this sidecar: TIFF has no tag for them."""
    names = {each.id: each.name for each in classifier.classes}
    root = ElementTree.Element("PAMDataset")
    categories = ElementTree.SubElement(
        ElementTree.SubElement(root, "PAMRasterBand", band="1"), "CategoryNames"
    )
    for value in range(max(names) + 1):
        ElementTree.SubElement(categories, "Category").text = names.get(value, "")
    with replacing(path) as partial_file:
        ElementTree.ElementTree(root).write(partial_file, encoding="utf-8")
