"""Cuts images for the network to learn from out of a scene's kept pixels. It is taught only what was said."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
import shapely
from rasterio.features import rasterize
from rasterio.transform import Affine

from slickdetect.common.arrays import Array
from slickdetect.regions.pooling import square
from slickdetect.training.kept_pixels import KeptPixels
from slickdetect.training.networks.real_images import RealImage

# In cells. An image has a window's width of sea around its subject, and of a vast subject shows a part.
_MARGIN, _LARGEST_SIDE, _PATCH = 96, 512, 256
# Outlines are rough, so oil may lie this far outside one.
_NEAR = square(7)
_LEAST_SEA_SHARE = 0.1


class Marks(NamedTuple):
    """A scene's labels, as outlines in its pixels."""

    slicks: Sequence[shapely.Geometry]
    look_alikes: Sequence[shapely.Geometry]
    unsure: Sequence[shapely.Geometry]
    # From a verdict on the whole scene: all but the above is clean, or has oil somewhere
    clean: Sequence[shapely.Geometry]
    has_oil: bool


def images_of(kept: KeptPixels, marks: Marks, scene_id: str) -> Iterator[RealImage]:
    """Slicks first, then look-alikes, then clean sea. Those whose subject cannot be seen are left out."""
    grid = kept.grid
    shown: list[shapely.Geometry] = []
    for slick in sorted(marks.slicks, key=lambda each: -each.area):
        if not shapely.intersects(shown, slick.representative_point()).any():
            cutting = _Cutting(kept, slick)
            if image := _oil_image(cutting, marks, scene_id):
                shown.append(cutting.frame)
                yield image
    for subject in (*marks.look_alikes, *_patches(kept, marks)):
        if image := _clean_image(_Cutting(kept, subject), marks, scene_id):
            yield image
    # Only in a small scene is the most distinct dark feature surely the oil that was meant.
    if marks.has_oil and not (marks.slicks or marks.look_alikes) and max(grid.shape()) <= _LARGEST_SIDE:
        whole = RealImage.of(kept.sea(range(grid.rows), range(grid.columns)), True, scene_id)
        if whole:
            yield whole


class _Cutting:
    """The cells around one outline."""

    def __init__(self, kept: KeptPixels, subject: shapely.Geometry) -> None:
        (across, down), (left, top, right, bottom) = kept.grid.cell_px, subject.bounds
        inside = subject.representative_point()
        rows = _span(top / down, bottom / down, inside.y / down, kept.grid.rows)
        columns = _span(left / across, right / across, inside.x / across, kept.grid.columns)
        self.sea = kept.sea(rows, columns)
        self._to_pixels = Affine(across, 0, columns.start * across, 0, down, rows.start * down)
        self.subject = self.cells([subject])
        self.frame = shapely.box(
            columns.start * across, rows.start * down, columns.stop * across, rows.stop * down
        )

    def cells(self, outlines: Sequence[shapely.Geometry]) -> Array:
        if not (outlines and self.sea.size):
            return np.zeros(self.sea.shape, bool)
        return np.asarray(rasterize(outlines, self.sea.shape, transform=self._to_pixels, dtype="uint8") > 0)

    def has_sea_beside(self, cells: Array) -> bool:
        is_sea = ~np.isnan(self.sea)
        return bool((is_sea & ~cells).sum() > _LEAST_SEA_SHARE * is_sea.sum())


def _oil_image(cutting: _Cutting, marks: Marks, scene_id: str) -> RealImage | None:
    oil = cutting.cells(marks.slicks)
    if not cutting.has_sea_beside(oil):
        return None
    if not (image := RealImage.of(cutting.sea, True, scene_id, oil)):
        return None
    near = _widened(oil)
    is_clean = cutting.cells([*marks.clean, *marks.look_alikes]) & ~cutting.cells(marks.unsure)
    # What is dark under an outline is oil. The rest under it is unknown, as is what is dark and unlabelled.
    under = np.where(image.truth > 0, image.truth, np.where(oil, -1, image.truth))
    beyond = np.where(is_clean | (image.truth == 0), 0, -1)
    truth = np.where(near, under, beyond).astype(np.float32)
    return replace(image, truth=truth, damping=image.damping * near)


def _clean_image(cutting: _Cutting, marks: Marks, scene_id: str) -> RealImage | None:
    if not cutting.subject.any():
        return None
    # An image without oil also lends its texture to other windows, so no known slick may show in it.
    sea = np.where(_widened(cutting.cells([*marks.slicks, *marks.unsure])), np.float32(np.nan), cutting.sea)
    outline = cutting.subject if cutting.has_sea_beside(cutting.subject) else None
    if not (cutting.subject & ~np.isnan(sea)).any() or np.isnan(sea).mean() > 1 - 3 * _LEAST_SEA_SHARE:
        return None
    if not (image := RealImage.of(sea, False, scene_id, outline)):
        return None
    is_clean = cutting.cells(marks.clean) | _widened(cutting.cells(marks.look_alikes))
    return replace(
        image, truth=np.where(is_clean, 0, -1).astype(np.float32), damping=image.damping * is_clean
    )


def _patches(kept: KeptPixels, marks: Marks) -> list[shapely.Geometry]:
    """Pieces of what is called clean. Those with a slick are shown by its own image."""
    if not marks.clean:
        return []
    grid, (across, down) = kept.grid, kept.grid.cell_px
    boxes = [shapely.box(*spot) for spot in kept.spots] or [
        shapely.box(column * across, row * down, (column + _PATCH) * across, (row + _PATCH) * down)
        for row in range(0, grid.rows, _PATCH)
        for column in range(0, grid.columns, _PATCH)
    ]
    clean, oil = shapely.union_all(marks.clean), shapely.union_all(marks.slicks)
    pieces = [box.intersection(clean.envelope) for box in boxes if not box.intersects(oil)]
    return [piece for piece in pieces if piece.area]


def _span(first: float, last: float, inside: float, cells: int) -> range:
    first, last = first - _MARGIN, last + _MARGIN
    if last - first > _LARGEST_SIDE:
        first, last = inside - _LARGEST_SIDE / 2, inside + _LARGEST_SIDE / 2
    return range(max(int(first), 0), min(int(last), cells))


def _widened(cells: Array) -> Array:
    return np.asarray(cv2.dilate(cells.view(np.uint8), _NEAR) > 0)
