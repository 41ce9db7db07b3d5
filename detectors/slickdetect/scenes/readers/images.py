"""Scenes that are one image: GeoTIFF, COG, PNG and JPEG, with any sidecars."""

from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np
from rasterio.windows import Window

from slickdetect.geo.datasets import Dataset, Source, guarded, open_dataset
from slickdetect.geo.lattice import Lattice
from slickdetect.options import DetectionOptions, Units
from slickdetect.scenes import names
from slickdetect.scenes.discovery import sidecars
from slickdetect.scenes.raster import Raster
from slickdetect.scenes.readers.bands import (
    BandInfo,
    check_units,
    choose_band,
    choose_units,
    cross_polarised_only,
    read_as,
)
from slickdetect.scenes.readers.placement import place, read_aux
from slickdetect.scenes.readers.snap import SnapHeader, read_snap_header
from slickdetect.scenes.scene import Scene

# TIFFTAG_DATETIME is not among them: it is when the file was written.
_TIME_TAGS = ("ACQUISITION_START_TIME", "ZERO_DOPPLER_START_TIME", "ACQUISITION_DATETIME", "ACQUISITION_TIME")
_INCIDENCE_BANDS = ("angle", "incidenceanglefromellipsoid", "incident_angle")
_EARTH_ENGINE_NOTE = "The bands are named as in Earth Engine, so values were taken as Sentinel-1 sigma0."


def open_image(path: Path, driver: str, options: DetectionOptions) -> Scene:
    """From the file's co-polarised band, read by GDAL's `driver`."""
    source, beside = Source(path.absolute()), sidecars(path)
    aux = read_aux(beside)
    with guarded(), open_dataset(source, driver) as dataset:
        snap = read_snap_header(path) if driver == "GTiff" else SnapHeader()
        bands = list(snap.bands) if len(snap.bands) == dataset.count else _band_infos(dataset, aux)
        labels = [band.name.lower() for band in bands]
        raster, band_note = choose_band(dataset, Raster.of(dataset, source), bands)
        if "datamask" in labels:
            raster = replace(raster, mask_band=labels.index("datamask") + 1)
        info = bands[raster.band - 1]
        polarisation = _polarisation(info.name, path.name)
        if options.units:
            check_units(dataset, raster, options.units)
        units, units_note = (options.units, None) if options.units else choose_units(dataset, raster, info)
        placement = place(dataset, beside, aux, snap.tie_points, options.pixel_size_m)
        tags = dataset.tags()
        platform = names.platform_in(f"{path.name} {snap.name} {tags.get('TIFFTAG_IMAGEDESCRIPTION', '')}")
        stated_time = names.time_in(" ; ".join(tags.get(tag, "") for tag in _TIME_TAGS))
        is_physical = units == Units.DB or (units in (Units.POWER, Units.AMPLITUDE) and not units_note)
        incidence = _incidence(dataset, labels) if is_physical else None
        is_earth_engine = incidence is not None and "angle" in labels and info.name == polarisation
        is_snap_sigma0 = is_physical and platform is not None and info.name.startswith("Sigma0")
        notes = (band_note, units_note, _EARTH_ENGINE_NOTE if is_earth_engine else None)
        return Scene(
            kind="GeoTIFF" if driver == "GTiff" else "picture",
            raster=read_as(dataset, raster, units),
            units=units,
            units_assumed=units_note is not None,
            pixel_size_m=placement.pixel_size_m,
            pixel_size_assumed=placement.pixel_size_assumed,
            assumptions=(*filter(None, notes), *placement.assumptions),
            acquired=snap.acquired or stated_time or names.time_in(path.name),
            platform=platform,
            polarisation=polarisation,
            geolocation=placement.geolocation,
            incidence=incidence,
            is_sigma0=is_earth_engine or is_snap_sigma0,
        )


def _polarisation(band_name: str, file_name: str) -> str | None:
    named = names.polarisations(band_name) or names.polarisations(file_name)
    polarisation = next((each for each in names.CO_POLARISED if each in named), None)
    if named and not polarisation:
        raise cross_polarised_only()
    return polarisation


def _band_infos(dataset: Dataset, aux: Element) -> list[BandInfo]:
    infos = []
    for index in range(dataset.count):
        tags = {key.upper(): value for key, value in dataset.tags(index + 1).items()}
        beside = aux.find(f"PAMRasterBand[@band='{index + 1}']")
        extra = {} if beside is None else {child.tag: child.text for child in beside if child.text}
        fill = dataset.nodatavals[index]
        name = dataset.descriptions[index] or tags.get("POLARIZATION") or tags.get("POLARIMETRIC_INTERP")
        infos.append(
            BandInfo(
                name=name or extra.get("Description", ""),
                unit=dataset.units[index] or tags.get("UNITS") or extra.get("UnitType", ""),
                fill=float(extra["NoDataValue"]) if fill is None and "NoDataValue" in extra else fill,
                scale=float(extra.get("Scale", dataset.scales[index])),
                offset=float(extra.get("Offset", dataset.offsets[index])),
            )
        )
    return infos


def _incidence(dataset: Dataset, labels: list[str]) -> Lattice | None:
    """A quadratic surface through samples of a band of angles, which has gaps outside the swath."""
    band = next((index + 1 for index, label in enumerate(labels) if label in _INCIDENCE_BANDS), None)
    if band is None:
        return None
    shares = np.linspace(0, 1, 7)
    columns, rows = np.rint(shares * (dataset.width - 1)), np.rint(shares * (dataset.height - 1))
    angles = np.array([dataset.read(band, window=Window(c, r, 1, 1))[0, 0] for r in rows for c in columns])
    x, y = (axis.ravel() for axis in np.meshgrid(shares, shares))
    terms = np.column_stack([x**0, x, y, x * x, x * y, y * y])
    known = (angles > 10) & (angles < 70)
    weights, _, rank, _ = np.linalg.lstsq(terms[known], angles[known].astype(np.float64))
    # A mosaic of several passes has no smooth incidence.
    if rank < terms.shape[1] or np.abs(terms[known] @ weights - angles[known]).max() > 1:
        return None
    return Lattice(columns + 0.5, rows + 0.5, (terms @ weights).reshape(7, 7), degree=3)
