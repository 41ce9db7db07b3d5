"""Makes training windows: real images as other radars would show them, and slicks moved to other seas.

Whatever is done to a window with oil is also done to windows without, so that only the oil tells them apart.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.random import Generator

from slickdetect.common.arrays import Array
from slickdetect.regions.pooling import square
from slickdetect.regions.segmentation.windows import SIDE
from slickdetect.training.networks import imaging, spills
from slickdetect.training.networks.fields import (
    across,
    between,
    blurred,
    chance,
    placement,
    ramp,
    turbulence,
    warped,
)
from slickdetect.training.networks.look_alikes import calm, look_alike, lulls, wind_shadow
from slickdetect.training.networks.real_images import RealImage

_REAL_SHARE = 0.42
# Of the draws of real images, however many an operator has labelled and however hard they are.
_REHEARSED_SHARE = 0.5
# An operator's few images may all be too faint to make a window of.
_MOST_REAL_TRIES = 100
# A simulated spill takes longer to make than a window, so each is used several times.
_SPILLS_KEPT, _NEW_SPILL_CHANCE = 200, 0.12
_LEAST_SLICK_CELLS = 10
_LEAST_VISIBILITY = 2.8  # the slick's contrast, in median deviations of the sea beside it


@dataclass
class Window:
    """float32[SIDE, SIDE] each. `truth` is the share of a cell under oil, or -1 where that is unknown."""

    brightness: Array
    truth: Array
    sources: list[tuple["_Choice", int]] = field(default_factory=list)
    laid_cells: int = 0  # of oil, before land and the scene's edges hid any

    def note_loss(self, loss: float) -> None:
        """Tells the real images that went into the window how hard it was."""
        for choice, index in self.sources:
            choice.losses[index] += 0.25 * (loss - choice.losses[index])

    def shows_its_oil(self) -> bool:
        """Land, speckle or a stretch may have hidden it, and then the window would teach guessing."""
        slick = (self.truth > 0.5).view(np.uint8)
        beside = (cv2.dilate(slick, square(13)) > cv2.dilate(slick, square(3))) & ~np.isnan(self.brightness)
        if slick.sum() < max(_LEAST_SLICK_CELLS, 0.6 * self.laid_cells) or not beside.any():
            return False
        sea = np.median(self.brightness[beside])
        smooth = blurred(cv2.patchNaNs(self.brightness - sea, 0), 0.8)
        return bool(-smooth[slick > 0].mean() > _LEAST_VISIBILITY * np.median(np.abs(smooth[beside])))


class _Choice:
    """Draws real images, and more often those that the network gets wrong."""

    def __init__(self, images: Sequence[RealImage]) -> None:
        self.images = images
        _, batch, counts = np.unique([each.batch for each in images], return_inverse=True, return_counts=True)
        # Batches are evened out, or the look of one sea would give its class away.
        self._weights = counts[batch] ** -0.3
        self.losses = np.array([0.4 if each.can_be_moved else 0.1 for each in images])
        self._is_rehearsed = np.array([each.is_rehearsed for each in images], bool)

    def __bool__(self) -> bool:
        return bool(self.images)

    def __call__(self, window: Window, random: Generator) -> RealImage:
        # The cap keeps a mislabelled image from being drawn over and over.
        chances, rehearsed = self._weights * np.clip(self.losses, 0.06, 0.7), self._is_rehearsed
        if rehearsed.any():
            chances[rehearsed] *= _REHEARSED_SHARE / chances[rehearsed].sum()
            chances[~rehearsed] = (1 - _REHEARSED_SHARE) * chances[~rehearsed] / chances[~rehearsed].sum()
        bounds = np.cumsum(chances)
        index = int(np.searchsorted(bounds, random.uniform(0, bounds[-1])))
        window.sources.append((self, index))
        return self.images[index]


class Synthesiser:
    """An endless supply of training windows. Without real images, all of them are simulated."""

    def __init__(self, images: Sequence[RealImage], random: Generator) -> None:
        self._random = random
        self._whole, self._movable = (
            {oil: _Choice([each for each in group if each.is_oil == oil]) for oil in (False, True)}
            for group in (images, [each for each in images if each.can_be_moved])
        )
        self._seas = _Choice(
            [each for each in images if not each.is_oil and np.isnan(each.brightness).mean() < 0.2]
        )
        self._spills: list[Array] = []

    def __call__(self, is_oil: bool) -> Window:
        random = self._random
        is_real = chance(_REAL_SHARE, random) and bool(self._whole[is_oil])
        tries = 0
        while True:
            tries += 1
            is_real = is_real and tries < _MOST_REAL_TRIES
            window = Window(np.zeros((SIDE, SIDE), np.float32), np.zeros((SIDE, SIDE), np.float32))
            (self._show_real if is_real else self._compose)(window, is_oil)
            missing = np.isnan(window.brightness)
            window.truth[missing] = 0
            if missing.mean() < 0.93 and (not is_oil or window.shows_its_oil()):
                return window

    def _show_real(self, window: Window, is_oil: bool) -> None:
        random = self._random
        image = self._whole[is_oil](window, random)
        zoom = between(0.45, 1.2, random) if chance(0.65, random) else between(0.22, 2.0, random)
        matrix, is_mirrored = placement(image.focus, zoom, 14, random), chance(0.25, random)
        brightness = warped(image.brightness, matrix, None if is_mirrored else np.nan)
        window.truth = warped(image.truth, matrix, None if is_mirrored else 0)
        window.truth[window.truth < 0] = -1
        missing = np.isnan(brightness)
        contrast_db = random.uniform(3, 8)
        decibels = np.nan_to_num(brightness) * np.float32(contrast_db / max(image.contrast, 6))
        own_db = contrast_db * min(image.contrast / 6, 1)
        if chance(0.45, random):
            decibels += own_db * between(0.03, 0.3, random) * min(zoom, 1) * imaging.speckle(random)
        if chance(0.3, random):
            decibels += own_db * between(0.03, 0.15, random) * self._texture(window)
        if chance(0.3, random):
            decibels += own_db * random.uniform(0, 0.012) * across(random)
        # Land is six times as common in real chips without oil, which must not become a clue.
        if chance(0.25 if is_oil else 0.04, random):
            missing |= imaging.coast(random) > 0
        window.brightness = imaging.displayed(decibels, missing, random)

    def _compose(self, window: Window, is_oil: bool) -> None:
        random = self._random
        noise = between(0.06, 2.2, random) * imaging.speckle(random)
        decibels = between(0.08, 0.9, random) * self._texture(window)
        clutter = float(blurred(decibels - blurred(decibels, 8) + noise, 1).std())
        contrast_db = max(between(2, 10, random), clutter * between(3.2, 7, random))
        if chance(0.6, random):
            wind = turbulence(between(60, 300, random), random.choice([1.8, 2.2, 3]), random)
            decibels += contrast_db * between(0.04, 0.45, random) * wind
        if chance(0.5, random):
            # Across a whole swath, the fall-off with range is greater than any slick's damping.
            decibels += contrast_db * between(0.002, 0.045, random) * across(random)
        in_calm = np.zeros((SIDE, SIDE), bool)
        if chance(0.58 if is_oil else 0.9, random):
            of_wind = calm if chance(0.8 if is_oil else 0.45, random) else lulls
            damping = of_wind(random) if (is_wind := chance(0.5, random)) else self._look_alike(window)
            # A film beside oil must be the fainter, or nobody could tell them apart. A calm need not be.
            is_broad = (
                cv2.erode((damping > 0.5).view(np.uint8), square(9)).sum() > 0.4 * (damping > 0.5).sum()
            )
            if is_broad:
                damping *= between(0.5, 3, random)
                in_calm = damping > 0.8
            else:
                damping *= random.uniform(0.2, 0.8) if is_oil else random.uniform(0.5, 1.1)
            decibels -= contrast_db * damping
            if not is_oil and not is_wind:
                # What gives another look-alike away is faint, and must not drown in speckle.
                noise *= min(0.15 * contrast_db / noise.std(), 1)
        if is_oil:
            self._add_oil(window, decibels, contrast_db, clutter, in_calm)
        self._add_surroundings(window, decibels, noise, contrast_db)

    def _add_oil(
        self, window: Window, decibels: Array, contrast_db: float, clutter: float, in_calm: Array
    ) -> None:
        random = self._random
        damping = np.zeros_like(decibels)
        for _ in range(random.choice([1, 1, 1, 1, 1, 1, 2, 3])):
            slick = self._slick(window)
            if (peak := float(blurred(slick, 0.7).max())) < 0.15:
                continue
            slick /= np.float32(min(peak, 1))
            deepest_near = np.clip(cv2.dilate(slick, square(9)), 0.6, 1)
            window.truth = np.maximum(window.truth, ramp(4 * (slick / deepest_near - 0.42)))
            damping = np.maximum(damping, slick)
        rows, columns = np.nonzero(window.truth > 0.5)
        window.laid_cells = len(rows)
        # Without waves to damp, oil does not show.
        window.truth[in_calm & (window.truth > 0)] = -1
        damping *= 1 - blurred(in_calm.astype(np.float32), 1.5)
        # A speck or a hairline must be the darker to be seen at all.
        contrast_db = max(contrast_db, clutter * 55 / max(len(rows), 12) ** 0.5)
        decibels *= 1 - np.float32(random.uniform(0, 0.8)) * np.minimum(damping, 1) * (decibels < 1)
        decibels -= np.float32(contrast_db) * damping
        if len(rows) and chance(0.12, random):
            imaging.add_ships(decibels, random, (int(columns[0]), int(rows[0])))

    def _add_surroundings(self, window: Window, decibels: Array, noise: Array, contrast_db: float) -> None:
        random = self._random
        missing = np.zeros((SIDE, SIDE), bool)
        if chance(0.25, random):
            land = imaging.coast(random)
            if chance(0.5, random):
                shadow = wind_shadow(land, random) * (0.6 if window.truth.any() else 1)
                decibels -= contrast_db * random.uniform(0.5, 1.2) * shadow
            window.truth *= 1 - land
            if chance(0.5, random):
                missing |= land > 0
            else:
                decibels += land * (imaging.unmasked_land(random) - decibels)
        if chance(0.2, random):
            imaging.add_ships(decibels, random)
        if chance(0.12, random):
            imaging.add_processing_marks(decibels, random)
        if chance(0.4, random):
            imaging.cut_by_edges(decibels, missing, random)
        if chance(0.35, random):
            decibels = imaging.with_noise_floor(decibels, -contrast_db * random.uniform(0.6, 1.2))
        if chance(0.2, random):
            decibels = blurred(decibels, between(0.5, 1.3, random))
        window.brightness = imaging.displayed(decibels + noise, missing, random)

    def _texture(self, window: Window) -> Array:
        """The sea's roughness, real or simulated, with a deviation near 1."""
        random = self._random
        if self._seas and chance(0.6, random):
            image = self._seas(window, random)
            matrix = placement(image.focus, between(0.3, 1.5, random), -30, random)
            texture = np.nan_to_num(warped(image.brightness, matrix, None))
            return np.asarray(texture / np.float32(max(texture.std(), -texture.min() / 5, 1e-3)))
        slope = random.choice([0.5, 1, 1, 1.4, 1.8])
        return turbulence(between(6, 60, random), slope, random, SIDE, random.choice([1, 1, 2, 5]))

    def _look_alike(self, window: Window) -> Array:
        random = self._random
        if not (self._movable[False] and chance(0.35, random)):
            return look_alike(random)
        return self._moved(self._movable[False](window, random))

    def _slick(self, window: Window) -> Array:
        random = self._random
        if self._movable[True] and chance(0.4, random):
            damping = self._moved(self._movable[True](window, random))
            if chance(0.3, random):
                damping = np.minimum(damping * np.float32(between(1.2, 2.5, random)), 1)
            return damping
        if len(self._spills) < 10 or chance(_NEW_SPILL_CHANCE, random):
            kinds = spills.drifted_spill, spills.discharge, spills.patch
            self._spills = [
                *self._spills[-_SPILLS_KEPT:],
                kinds[random.choice(3, p=[0.56, 0.3, 0.14])](random),
            ]
        damping = self._spills[random.integers(len(self._spills))]
        zoom = between(0.32, 1.1, random) if chance(0.75, random) else between(0.08, 1.3, random)
        return warped(damping, placement((spills.CANVAS / 2,) * 2, zoom, 26, random), 0)

    def _moved(self, image: RealImage) -> Array:
        """The image's dark features. They fade out where the image had cut them off."""
        random = self._random
        matrix = placement(image.focus, between(0.28, 1.4, random), 24, random)
        rows, columns = (
            ramp(np.minimum(np.arange(side), np.arange(side)[::-1]) / 12 - 0.5)
            for side in image.damping.shape
        )
        return warped(image.damping * np.outer(rows, columns).astype(np.float32), matrix, 0)
