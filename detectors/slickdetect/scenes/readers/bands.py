"""Picks the co-polarised band of an image, and refuses one that holds several scenes."""

import re
from dataclasses import dataclass, replace

import numpy as np
from rasterio.enums import ColorInterp

from slickdetect.errors import SceneError
from slickdetect.geo.datasets import Dataset
from slickdetect.scenes import names
from slickdetect.scenes.raster import Raster, sample_values
from slickdetect.scenes.readers.values import db_factor, is_smooth

_NOT_RADAR = re.compile(r"angle|incidence|mask|elevation|latitude|longitude", re.IGNORECASE)
# Bands whose names differ only in these words are one acquisition. The earlier word is preferred.
_MEASURES = ("sigma0", "gamma0", "beta0", "intensity", "amplitude", "db")
# Over the sea, the cross-polarised channel is darker than the co-polarised one by more than this.
_LEAST_CROSS_POLARISED_DB = 3.0
_ONE_TO_A_FILE = "save each as a file of its own"


@dataclass(frozen=True)
class BandInfo:
    """What the file and its sidecars say of one band."""

    name: str = ""
    unit: str = ""
    fill: float | None = None
    scale: float = 1.0
    offset: float = 0.0


def is_colour(dataset: Dataset) -> bool:
    """Whether the first three bands are a picture's red, green and blue."""
    rgb = (ColorInterp.red, ColorInterp.green, ColorInterp.blue)
    return bool(dataset.colorinterp[:3] == rgb and (dataset.dtypes[0] == "uint8" or dataset.driver == "PNG"))


def choose_band(dataset: Dataset, first: Raster, bands: list[BandInfo]) -> tuple[Raster, str | None]:
    """The band to search, and a sentence if it is a guess."""
    if (index := named_band(bands)) is not None:
        return as_described(first, index, bands[index]), None
    if is_colour(dataset):
        return replace(as_described(first, 0, bands[0]), colour=True), None
    candidates = [index for index in unnamed_candidates(bands) if index + 1 != first.mask_band] or [0]
    rasters = [as_described(first, index, bands[index]) for index in candidates]
    if len(rasters) == 1:
        return rasters[0], None
    chosen = _brightest(dataset, rasters)
    return chosen, f"No band is named VV or HH: band {chosen.band}, the brightest, was taken as co-polarised."


def as_described(first: Raster, index: int, info: BandInfo) -> Raster:
    """The raster of the band with this index, counted from 0."""
    return replace(first, band=index + 1, fill=info.fill, scale=info.scale, offset=info.offset)


def named_band(bands: list[BandInfo]) -> int | None:
    """The index of the band named VV, or else HH. Raises SceneError if several acquisitions are."""
    for wanted in names.CO_POLARISED:
        words = {
            index: re.findall(r"[a-z0-9]+", band.name.lower())
            for index, band in enumerate(bands)
            if names.polarisations(band.name) == [wanted] and not _NOT_RADAR.search(band.name)
        }
        acquisitions = {tuple(word for word in each if word not in _MEASURES) for each in words.values()}
        if len(acquisitions) > 1 or len(set(map(tuple, words.values()))) < len(words):
            listed = ", ".join(bands[index].name for index in words)[:200]
            raise SceneError(f"the image holds {len(words)} {wanted} bands ({listed}): {_ONE_TO_A_FILE}")
        if words:
            return min(words, key=lambda index: [measure not in words[index] for measure in _MEASURES])
    return None


def unnamed_candidates(bands: list[BandInfo]) -> list[int]:
    """The indexes of the bands that may be co-polarised. Raises SceneError if there are none."""
    radar = [index for index, band in enumerate(bands) if not _NOT_RADAR.search(band.name)]
    if not radar:
        raise SceneError(f"the image holds no radar band, only {', '.join(band.name for band in bands)}")
    candidates = [index for index in radar if not names.is_cross_polarised(bands[index].name)]
    if not candidates:
        raise cross_polarised_only()
    return candidates


def cross_polarised_only() -> SceneError:
    """The error for a scene without VV or HH."""
    return SceneError(
        "only cross-polarised data (VH or HV), in which the sea is lost in noise: supply VV or HH"
    )


def _brightest(dataset: Dataset, rasters: list[Raster]) -> Raster:
    """The co-polarised one of a pair. Raises SceneError where another band may be a scene too."""
    levels: list[tuple[float, Raster]] = []
    for raster in rasters:
        values = sample_values(
            dataset, replace(raster, dtype=np.dtype(np.float32), colour=False), may_be_scaled=True
        )
        if values.size > 1 and not is_smooth(values):
            level = float(np.median(values))
            level /= db_factor(values) if level < 0 else 1
            if not any(level == other and _are_equal(dataset, raster, each) for other, each in levels):
                levels.append((level, raster))
    levels.sort(key=lambda each: -each[0])
    if len(levels) > 2 or (len(levels) == 2 and not _are_a_pair(dataset, levels[0][0], levels[1][0])):
        raise SceneError(
            f"the image holds {len(levels)} bands that could each be a scene: "
            f"name one VV or HH, or {_ONE_TO_A_FILE}"
        )
    return levels[0][1] if levels else rasters[0]


def _are_a_pair(dataset: Dataset, brighter: float, darker: float) -> bool:
    if darker < 0:
        return brighter - darker >= _LEAST_CROSS_POLARISED_DB
    per_decade = 20 if "int" in dataset.dtypes[0] else 10
    return bool(darker == 0 or per_decade * np.log10(brighter / darker) >= _LEAST_CROSS_POLARISED_DB)


def _are_equal(dataset: Dataset, one: Raster, other: Raster) -> bool:
    """As a grey image that was saved in colour has them."""
    blocks = (dataset.read((one.band, other.band), window=window) for _, window in dataset.block_windows(1))
    return all(np.array_equal(first, second, equal_nan=True) for first, second in blocks)
