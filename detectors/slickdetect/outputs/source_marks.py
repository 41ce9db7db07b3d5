"""A region's sources in its close-up: lettered tracks and marks, and their key."""

from string import ascii_uppercase

import cv2
import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.common.wording import LEAD_NOT_PROOF, Json, source_text
from slickdetect.geo.geolocation import Geolocation
from slickdetect.outputs.marks import SOURCE_COLOUR
from slickdetect.outputs.sheet import (
    BLACK,
    FAINT_INK,
    MARGIN,
    Colour,
    Sheet,
    fixed_point,
    put_text,
    text_width,
)

_MOST_DRAWN = 3
_ROW = 20
_OTHER_COLOUR = (255, 255, 255)
_ARROW_EVERY_PX, _EDGE_PX = 70, 12


def drawn_sources(region: Json) -> list[Json]:
    """The best few. A region that was not listed in its report has none."""
    return list(region.get("sources", ()))[:_MOST_DRAWN]


def key_height(sources: list[Json]) -> int:
    """In pixels."""
    return _ROW * (len(sources) + 1) if sources else 0


def scene_pixels(positions: list[list[float]], geolocation: Geolocation) -> Array:
    """[position, (column, row)] from [position, (longitude, latitude)]."""
    return np.column_stack(geolocation.to_pixel(*np.array(positions).T))


def draw_sources(sheet: Sheet, sources: list[Json], key_top: int) -> None:
    """Each letter stands at its source, or where the source's track leaves the picture."""
    view, geolocation = sheet.view, sheet.view.backdrop.geolocation
    if not sources or geolocation is None:
        return
    for index, source in reversed(list(enumerate(sources))):
        letter, colour = ascii_uppercase[index], SOURCE_COLOUR if source["likely"] else _OTHER_COLOUR
        points = view.place(scene_pixels([*source["line"], source["position"]], geolocation))
        spots = points[-1:]
        if len(line := points[:-1]) > 1:
            steps = _every_pixel(line)
            # Dashed, so that a thin slick under it stays in sight.
            dashes = [fixed_point(steps[start : start + 7]) for start in range(0, len(steps), 14)]
            cv2.polylines(sheet.map, dashes, False, colour, 2, cv2.LINE_AA, shift=4)
            spots = np.vstack([steps, spots])
            if source["kind"] != "site":
                _draw_arrows(sheet.map, steps, colour)
        if source["kind"] == "site":
            x, y = points[-1].astype(int).tolist()
            cv2.rectangle(sheet.map, (x - 6, y - 6), (x + 6, y + 6), colour, 2)
        size = np.array([view.width, view.height])
        if len(inside := spots[((spots >= 0) & (spots <= size)).all(axis=1)]):
            _draw_letter(sheet.map, letter, (inside[-1] + (16, -16)).clip(_EDGE_PX, size - _EDGE_PX), colour)
        y = key_top + _ROW * index
        _draw_letter(sheet.page, letter, np.array([MARGIN + 8, y - 5]), colour)
        standing = "Likely" if source["likely"] else "Not singled out"
        sheet.write(f"{standing}: {source_text(source)}", MARGIN + 24, y, 12)
    sheet.write(LEAD_NOT_PROOF, MARGIN, key_top + _ROW * len(sources), 12, FAINT_INK)


def _every_pixel(line: Array) -> Array:
    along = np.r_[0, np.cumsum(np.hypot(*np.diff(line, axis=0).T))]
    return np.column_stack([np.interp(np.arange(along[-1] + 1), along, axis) for axis in line.T])


def _draw_arrows(picture: Array, steps: Array, colour: Colour) -> None:
    for tip, before in zip(steps[7::_ARROW_EVERY_PX], steps[::_ARROW_EVERY_PX], strict=False):
        aside = (tip - before)[::-1] * (-0.8, 0.8)
        barbs = fixed_point([before + aside, tip, before - aside])
        cv2.polylines(picture, [barbs], False, colour, 2, cv2.LINE_AA, shift=4)


def _draw_letter(picture: Array, letter: str, middle: Array, colour: Colour) -> None:
    x, y = middle.astype(int).tolist()
    cv2.circle(picture, (x, y), 8, colour, cv2.FILLED, cv2.LINE_AA)
    put_text(picture, letter, x - text_width(letter, 12) // 2, y + 4, 12, BLACK)
