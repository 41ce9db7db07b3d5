"""What is drawn over the radar image: outlines, region numbers and bright targets."""

from itertools import accumulate, chain, pairwise

import cv2
import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.common.wording import Json
from slickdetect.outputs.sheet import BLACK, Colour, fixed_point, put_text, text_width
from slickdetect.outputs.table import polygons

TARGET_COLOUR, SOURCE_COLOUR = (255, 225, 0), (0, 225, 255)
_BADGE_HEIGHT = 18
_SMALLEST_PX = 12


def outline_points(feature: Json) -> tuple[Array, list[int]]:
    """The vertices of all a region's rings, in the scene's pixels, and where each ring ends."""
    rings = list(chain.from_iterable(polygons(feature["properties"]["pixel_outline"])))
    points = np.fromiter(chain.from_iterable(chain.from_iterable(rings)), float).reshape(-1, 2)
    return points, list(accumulate(map(len, rings)))


def draw_outline(picture: Array, points: Array, ring_ends: list[int], colour: Colour, gap_px: int) -> Array:
    """Draw around a region, `gap_px` clear of it so that a thin slick stays in sight. Returns the line."""
    low, high = points.min(axis=0), points.max(axis=0)
    if (high - low).max() < _SMALLEST_PX:
        x, y = (int(middle) for middle in (low + high) / 2)
        lines = [np.asarray(cv2.ellipse2Poly((x, y), (_SMALLEST_PX, _SMALLEST_PX), 0, 0, 360, 20))]
    else:
        corner = low.astype(int) - gap_px - 2
        width, height = high.astype(int) + gap_px + 3 - corner
        inside = np.zeros((height, width), np.uint8)
        vertices = fixed_point(points - corner - 0.5)
        cv2.fillPoly(inside, [vertices[start:end] for start, end in pairwise([0, *ring_ends])], 1, shift=4)
        wider = cv2.dilate(inside, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * gap_px + 1,) * 2))
        contours, _ = cv2.findContours(wider, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE, offset=corner.tolist())
        lines = [cv2.approxPolyDP(contour, 0.8, True).reshape(-1, 2) for contour in contours]
    cv2.polylines(picture, lines, True, colour, 2, cv2.LINE_AA)
    return max(lines, key=len)


def draw_badge(picture: Array, number: int, x: int, y: int, colour: Colour) -> None:
    """A region's number, centred on (x, y)."""
    text, half = str(number), _BADGE_HEIGHT // 2
    width = text_width(text, 13)
    half_width = max(half, width // 2 + 3)
    cv2.rectangle(picture, (x - half_width, y - half), (x + half_width, y + half), colour, cv2.FILLED)
    put_text(picture, text, x - width // 2, y + 5, 13, BLACK)


def free_spot(picture: Array, line: Array, taken: list[Array]) -> Array | None:
    """Where a badge touches an outline from outside, within the picture and clear of other badges."""
    ways = np.array([[1, 0], [0, -1], [-1, 0], [0, 1], [0.8, -0.8], [-0.8, -0.8], [0.8, 0.8], [-0.8, 0.8]])
    spots = line[(line @ ways.T).argmax(axis=0)] + ways * (_BADGE_HEIGHT // 2 + 4)
    spots = np.concatenate([spots, [line.mean(axis=0)]])
    inside = spots.clip(12, np.array(picture.shape[1::-1]) - 12)
    inside = inside[np.argsort(abs(inside - spots).sum(axis=1), kind="stable")]
    if taken:
        inside = inside[(abs(inside[:, None] - np.array(taken)).max(axis=2) > _BADGE_HEIGHT + 4).all(axis=1)]
    return inside[0].astype(int) if len(inside) else None


def draw_target(picture: Array, x: float, y: float, likely_source: bool) -> None:
    """Open marks, so the target itself shows. They differ in shape as well as colour."""
    if likely_source:
        diamond = np.array([[x - 10, y], [x, y - 10], [x + 10, y], [x, y + 10]], np.int32)
        cv2.polylines(picture, [diamond], True, SOURCE_COLOUR, 2, cv2.LINE_AA)
    else:
        cv2.circle(picture, (int(x), int(y)), 7, TARGET_COLOUR, 2, cv2.LINE_AA)
