"""Masks and polygons as people save them."""

import json

import cv2
import numpy as np
import pytest
import rasterio
import shapely
from affine import Affine

from slickdetect.geo.georeferencing import from_affine
from slickwatch.labels import LabelError
from slickwatch.labels.marks import marked_outlines

SIZE, CRS, GRID = 120, "EPSG:32627", Affine(30, 0, 5e5, 0, -30, 4e6)
POSITION = from_affine(GRID, CRS, SIZE, SIZE)
OIL, OTHER = (cv2.circle(np.zeros((SIZE, SIZE), np.uint8), at, 20, 1, -1) for at in ((40, 30), (90, 90)))


def painted(colour, background=0):
    return np.where(OIL[..., None], colour, background).astype(np.uint8)


def saved(path, pixels, palette=None, transform=GRID, **profile):
    if path.suffix != ".tif":
        cv2.imwrite(str(path), pixels, [cv2.IMWRITE_JPEG_QUALITY, 50] if path.suffix == ".jpg" else [])
        return path
    with rasterio.open(path, "w", "GTiff", SIZE, SIZE, 1, CRS, transform, pixels.dtype, **profile) as file:
        file.write(pixels, 1)
        if palette:
            file.write_colormap(1, palette)
    return path


@pytest.mark.parametrize(
    ("name", "pixels", "profile"),
    [
        ("ones.png", OIL, {}),
        ("deep.png", OIL * np.uint16(65535), {}),
        ("orange.png", painted((0, 128, 255)), {}),
        ("soft.png", cv2.GaussianBlur(OIL * 255, (0, 0), 2), {}),
        ("white.jpg", OIL * 255, {}),
        ("cyan.jpg", painted((255, 255, 0)), {}),
        ("layer.png", painted((255, 255, 255, 128), (255, 255, 255, 0)), {}),
        ("palette.tif", 1 - OIL, {"palette": {0: (255, 255, 255), 1: (0, 0, 0)}}),
        ("empty_palette.tif", OIL, {"palette": {0: (0, 0, 0)}}),
        ("burnt.tif", np.where(OIL, 1, np.nan), {"nodata": np.nan}),
        ("swath.tif", OIL + 255 * OTHER, {"nodata": 255}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mask_gives_the_same_outline_however_it_is_saved(tmp_path, name, pixels, profile):
    (outline,) = marked_outlines(saved(tmp_path / name, pixels, **profile), SIZE, SIZE, POSITION)
    assert outline.hausdorff_distance(shapely.Point(40.5, 30.5).buffer(20)) < 2


@pytest.mark.parametrize(
    ("name", "pixels", "profile", "cause"),
    [
        ("faint.png", 255 * OIL + OTHER, {}, "several classes"),
        ("greys.jpg", 255 * OIL + 100 * OTHER, {}, "several classes"),
        ("on_white.png", painted((0, 0, 255), 255), {}, "several classes"),
        ("numbered.jpg", 4 * OIL, {}, "save it as PNG"),
        ("black_layer.png", painted((0, 0, 0, 255)), {}, "either could be oil"),
        ("no_data.tif", 255 * OIL, {"nodata": 255}, "either could be oil"),
        ("flipped.tif", OIL[::-1], {"transform": Affine(30, 0, 5e5, 0, 30, 4e6 - 3600)}, "60 pixels off"),
        ("mask.bmp", OIL, {}, "PNG, TIFF or JPEG"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mask_that_could_be_misread_is_refused(tmp_path, name, pixels, profile, cause):
    with pytest.raises(LabelError, match=f"{name}: .*{cause}"):
        marked_outlines(saved(tmp_path / name, pixels, **profile), SIZE, SIZE, POSITION)


def test_an_empty_layer_marks_nothing(tmp_path):
    path = saved(tmp_path / "layer.png", painted((255, 255, 255, 0), (255, 255, 255, 0)))
    assert marked_outlines(path, SIZE, SIZE, None) == []


def outlines_of(folder, shape, position=None, **properties):
    features = [
        {"type": "Feature", "geometry": geometry, "properties": properties}
        for geometry in (shape.__geo_interface__, None)
    ]
    (folder / "a.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return marked_outlines(folder / "a.geojson", SIZE, SIZE, position)


def test_polygons_for_a_scene_without_a_position_are_in_pixels(tmp_path):
    (outline,) = outlines_of(tmp_path, shapely.box(10, 20, 50, 40), label="Oil spill")
    assert outline.equals(shapely.box(10, 20, 50, 40))
    with pytest.raises(LabelError, match="seem to be in degrees"):
        outlines_of(tmp_path, shapely.box(10, 20, 10.2, 20.1))


def test_polygons_that_are_not_oil_or_not_here_are_refused(tmp_path):
    with pytest.raises(LabelError, match="Class is 'rain cell'"):
        outlines_of(tmp_path, shapely.box(10, 20, 50, 40), Class="rain cell")
    with pytest.raises(LabelError, match="far outside"):
        outlines_of(tmp_path, shapely.box(36.1, -21, 36.2, -20.9), POSITION)


def test_features_without_shapes_do_not_mark_clean_sea(tmp_path):
    """The report of a picture has only such features."""
    path, collection = tmp_path / "a.geojson", {"type": "FeatureCollection", "features": []}
    path.write_text(json.dumps(collection))
    assert marked_outlines(path, SIZE, SIZE, None) == []
    path.write_text(json.dumps(collection | {"features": [{"type": "Feature", "geometry": None}]}))
    with pytest.raises(LabelError, match="none of its features has a shape"):
        marked_outlines(path, SIZE, SIZE, None)
