"""Picks the co-polarised band of an image, and works out what its values mean."""

import re
from dataclasses import dataclass, replace

import numpy as np
from rasterio.enums import ColorInterp

from slickdetect.errors import SceneError
from slickdetect.geo.datasets import Dataset
from slickdetect.options import Units
from slickdetect.scenes import names
from slickdetect.scenes.raster import FILL_DB, Pixels, Raster, palette_greys, sample_values

_NOT_RADAR = re.compile(r"angle|incidence|mask|elevation|latitude|longitude", re.IGNORECASE)
_DISPLAY_LAYER = re.compile(r"_-_decibel_gamma0", re.IGNORECASE)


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
    rasters = {
        index: replace(first, band=index + 1, fill=info.fill, scale=info.scale, offset=info.offset)
        for index, info in enumerate(bands)
        if index + 1 != first.mask_band and not _NOT_RADAR.search(info.name)
    }
    if not rasters:
        raise SceneError(f"the image holds no radar band, only {', '.join(band.name for band in bands)}")
    for wanted in names.CO_POLARISED:
        for index, raster in rasters.items():
            if names.polarisations(bands[index].name) == [wanted]:
                return raster, None
    if is_colour(dataset):
        return replace(rasters.get(0, first), colour=True), None
    unnamed = [raster for index, raster in rasters.items() if not names.is_cross_polarised(bands[index].name)]
    if not unnamed:
        raise cross_polarised_only()
    if len(unnamed) == 1:
        return unnamed[0], None
    chosen = max(unnamed, key=lambda raster: _brightness(dataset, raster))
    return chosen, f"No band is named VV or HH: band {chosen.band}, the brightest, was taken as co-polarised."


def cross_polarised_only() -> SceneError:
    """The error for a scene without VV or HH."""
    return SceneError(
        "only cross-polarised data (VH or HV), in which the sea is lost in noise: supply VV or HH"
    )


def choose_units(dataset: Dataset, raster: Raster, info: BandInfo) -> tuple[Units, str | None]:
    """The units, and a sentence if they are a guess. Values overrule a name that they contradict."""
    stored = dataset.dtypes[0]
    is_scaled = (raster.scale, raster.offset) != (1, 0)
    stated = names.units_in(info.unit) or names.units_in(info.name)
    if stored == "uint8" and not (is_scaled or stated):
        return Units.PICTURE, "8-bit values were taken as a picture's greys, with an unknown stretch."
    stated = stated or names.units_in(raster.source.path.stem)
    is_signed = is_scaled or not stored.startswith("uint")
    values = _measurements(dataset, raster) if is_signed else np.empty(0)
    if values.size and np.median(values) < 0:
        return Units.DB, None if stated == Units.DB else "Values were taken as dB, because most are negative."
    if _DISPLAY_LAYER.search(raster.source.path.name):
        raise SceneError("a display layer whose stretch erases dark sea: download the Raw layer instead")
    if stated == Units.DB and values.size and np.median(values) < 1:
        stated = None  # positive and tiny: linear values under a misleading name
    if stated and (is_signed or stated != Units.DB):
        return stated, None
    if "int" in stored and not is_scaled:
        return Units.COUNTS, "Integer values were taken as uncalibrated amplitude counts."
    return Units.POWER, "Values were taken as linear power; they could be amplitude."


def check_units(dataset: Dataset, raster: Raster, units: Units) -> None:
    """Refuses a setting that the values rule out, under which any scene would seem clean or empty."""
    if dataset.dtypes[0].startswith("uint") and (raster.scale, raster.offset) == (1, 0):
        return
    values = _measurements(dataset, raster)
    if not values.size:
        return
    if units != Units.DB and np.median(values) < -1:
        raise SceneError(f"units are set to {units}, but most values are negative, like dB: change --units")
    if units == Units.DB and values.min() > 0 and np.median(values) < 1:
        raise SceneError("units are set to db, but the values are small and positive: change --units")


def read_as(dataset: Dataset, raster: Raster, units: Units) -> Raster:
    """The raster, set to deliver the pixel type that goes with these units."""
    stored = dataset.dtypes[0]
    if units == Units.PICTURE:
        is_indexed = stored == "uint8" and dataset.colorinterp[0] == ColorInterp.palette
        palette = palette_greys(dataset) if is_indexed else None
        scale = 1.0
        if stored != "uint8":
            brightest = sample_values(dataset, replace(raster, scale=1.0, offset=0.0)).max(initial=0)
            scale = 255 / next((white for white in (1, 255) if brightest <= white), 1.2 * float(brightest))
        return replace(raster, dtype=np.dtype(np.uint8), palette=palette, scale=scale, offset=0.0)
    if units == Units.COUNTS and stored == "uint16" and (raster.scale, raster.offset) == (1, 0):
        return raster
    return replace(raster, dtype=np.dtype(np.float32), floor=FILL_DB if units == Units.DB else None)


def _measurements(dataset: Dataset, raster: Raster) -> Pixels:
    """A sample of the values, without untagged fill of any value."""
    values = sample_values(dataset, raster)
    speckled: Pixels = values[1:][np.diff(values) != 0]
    return speckled if speckled.size > 20 else values


def _brightness(dataset: Dataset, raster: Raster) -> float:
    """The median value. Angles and masks, which have no speckle, come last."""
    values = sample_values(dataset, replace(raster, dtype=np.dtype(np.float32)))
    if values.size < 2:
        return -np.inf
    median = float(np.median(values))
    is_smooth = median > 0 and np.median(np.abs(np.diff(values))) < 0.01 * median
    return -1e9 if is_smooth else median
