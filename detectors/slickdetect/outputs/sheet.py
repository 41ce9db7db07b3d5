"""A picture being drawn: the map, the margins around it, text and map furniture."""

import math
import threading
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike

from slickdetect.common.arrays import Array
from slickdetect.common.text import printable
from slickdetect.common.wording import latitude_text, longitude_text
from slickdetect.outputs.shading import filled, shade
from slickdetect.outputs.view import View

Colour = tuple[int, int, int]  # blue, green, red

PAPER, INK, FAINT_INK, BLACK = (36, 28, 23), (245, 243, 240), (184, 172, 162), (0, 0, 0)
MARGIN = 12
_JPEG_QUALITY = 85
_GRATICULE_COLOUR, _GRATICULE_GAP_PX = (215, 195, 175), 150
_GRATICULE_STEPS_DEG = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 30, 90)


class _Fonts(threading.local):
    """Drawing changes a font's state, so each thread has its own."""

    def __init__(self) -> None:
        self.sans = cv2.FontFace("sans")


_FONTS = _Fonts()


class Sheet:
    def __init__(self, view: View, width: int, height: int, map_corner: tuple[int, int]) -> None:
        self.view, self.width, self.height = view, width, height
        self.left, self.top = map_corner
        self.right, self.bottom = self.left + view.width, self.top + view.height
        self.page = filled(width, height, PAPER)
        self.map = self.page[self.top : self.bottom, self.left : self.right]
        self.map[:] = shade(view)

    def write(self, text: str, x: int, y: int, size: int = 13, colour: Colour = INK, align: float = 0) -> int:
        """Text on the baseline `y`, shortened to fit the page. Returns where it ends."""
        text = _fitted(printable(text), size, self.width - MARGIN - (MARGIN if align else x))
        start = x - int(align * text_width(text, size)) if align else x
        return put_text(self.page, text, start, y, size, colour)

    def scale_bar(self, x: int, y: int, longest_px: int) -> int:
        longest_m = longest_px * self.view.metres_per_px
        decade = 10 ** math.floor(math.log10(longest_m))
        metres = max(step * decade for step in (1, 2, 5) if step * decade <= longest_m * 1.000001)
        end = x + round(metres / self.view.metres_per_px)
        cv2.rectangle(self.page, (x, y - 7), (end, y - 2), INK)
        cv2.rectangle(self.page, (x, y - 7), ((x + end) // 2, y - 2), INK, cv2.FILLED)
        end = self.write(f"{metres / 1000:g} km" if metres >= 1000 else f"{metres:g} m", end + 8, y)
        backdrop = self.view.backdrop
        if backdrop.geolocation is None:
            pixel_m = backdrop.cell_m[0] / backdrop.cell_px[0]
            end = self.write(f"if a pixel is {pixel_m:.3g} m; north unknown", end + 6, y, 12, FAINT_INK)
        return end

    def north_arrow(self, x: int, y: int) -> None:
        """Centred on (x, y). A scene without a position gets none."""
        if (north := self.view.north) is None:
            return
        aside = np.array([-north[1], north[0]])
        tip, notch = (x, y) + 8 * north, (x, y) - 12 * north
        dart = [tip, notch - 6 * north + 7 * aside, notch, notch - 6 * north - 7 * aside]
        cv2.fillPoly(self.page, [fixed_point(dart)], INK, cv2.LINE_AA, shift=4)
        letter = tip + 8 * north
        self.write("N", round(letter[0]), round(letter[1]) + 5, align=0.5)

    def graticule(self) -> None:
        """Meridians and parallels, labelled under the map and to its left. None around a pole."""
        view = self.view
        if view.backdrop.geolocation is None:
            return
        shares = np.arange(-1, 10) / 8  # a step past each edge, so that slanted lines reach it
        xs, ys = shares * view.width, shares * view.height
        pixels = view.scene_pixels(np.stack(np.meshgrid(xs, ys), axis=-1))
        lons, lats = view.backdrop.geolocation.to_lonlat(pixels[..., 0], pixels[..., 1])
        lons -= 360 * np.rint((lons - lons[5, 5]) / 360)
        if (np.diff(lons, axis=1) <= 0).any() or (np.diff(lats, axis=0) >= 0).any():
            return
        lines = []
        for lon, places in _round_values(lons, xs):
            lines.append(np.column_stack([places, ys]))
            if 0 <= places[-2] <= view.width:
                x = self.left + round(places[-2])
                self.write(longitude_text(lon, "g"), x, self.bottom + 16, 12, FAINT_INK, align=0.5)
        for south, places in _round_values(-lats.T, ys):
            lines.append(np.column_stack([xs, places]))
            if 0 <= places[1] <= view.height:
                y = self.top + round(places[1])
                self.write(latitude_text(-south, "g"), self.left - 6, y + 4, 12, FAINT_INK, align=1)
        drawn = [fixed_point(line[~np.isnan(line).any(axis=1)]) for line in lines]
        cv2.polylines(self.map, drawn, False, _GRATICULE_COLOUR, 1, cv2.LINE_AA, shift=4)

    def save(self, path: Path) -> None:
        # OpenCV's own file writing cannot take every name.
        path.write_bytes(cv2.imencode(".jpg", self.page, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1].data)


def put_text(picture: Array, text: str, x: int, y: int, size: int, colour: Colour) -> int:
    """Draws from (x, y) in pixels, and returns the x at which the text ends."""
    return int(cv2.putText(picture, text, (x, y), colour, _FONTS.sans, size, _weight(size))[0][0])


def text_width(text: str, size: int) -> int:
    """In pixels."""
    return int(cv2.getTextSize((0, 0), text, (0, 0), _FONTS.sans, size, _weight(size))[2])


def fixed_point(points: ArrayLike) -> Array:
    """Sixteenths of a pixel, for OpenCV's `shift=4`."""
    return np.asarray(np.rint(np.asarray(points) * 16), np.int32)


def _weight(size: int) -> int:
    return 500 if size >= 15 else 400


def _fitted(text: str, size: int, room_px: int) -> str:
    """The middle gives way: products differ in how their names begin and end."""
    shown, kept = text[:1000], min(len(text), 1000)
    while kept > 2 and len(shown) * size > room_px and (width := text_width(shown, size)) > room_px:
        kept = max(2, min(kept - 1, kept * room_px // width))
        shown = f"{text[: kept // 2]}…{text[-(kept // 2) :]}"
    return shown


def _round_values(degrees: Array, places: Array) -> list[tuple[float, list[float]]]:
    """Each round value, and where it falls in each rising row of `degrees` (NaN where it does not)."""
    least_step = np.diff(degrees).max() / (places[1] - places[0]) * _GRATICULE_GAP_PX
    step = next((step for step in _GRATICULE_STEPS_DEG if step >= least_step), 180)
    values = np.arange(math.ceil(degrees.min() / step), math.floor(degrees.max() / step) + 1) * step
    found = np.array([np.interp(values, row, places, left=np.nan, right=np.nan) for row in degrees])
    return list(zip(values.round(6).tolist(), found.T.tolist(), strict=True))
