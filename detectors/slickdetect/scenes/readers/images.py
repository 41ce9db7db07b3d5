"""Scenes that are one image: GeoTIFF, COG, PNG and JPEG, with any sidecars."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from slickdetect.errors import SceneError
from slickdetect.geo.datasets import Dataset, Source, guarded, open_dataset
from slickdetect.geo.lattice import Lattice
from slickdetect.options import DetectionOptions, Units
from slickdetect.scenes import names
from slickdetect.scenes.discovery import sidecars
from slickdetect.scenes.jpeg_holes import refuse_holes
from slickdetect.scenes.plain_tiffs import has_several_images
from slickdetect.scenes.raster import Raster
from slickdetect.scenes.readers.bands import BandInfo, choose_band, cross_polarised_only
from slickdetect.scenes.readers.incidence import INCIDENCE_BANDS, incidence_of_band
from slickdetect.scenes.readers.placement import place, read_aux
from slickdetect.scenes.readers.snap import SnapHeader, read_snap_header
from slickdetect.scenes.readers.units import read_units
from slickdetect.scenes.readers.xml_files import read_sidecar
from slickdetect.scenes.scene import Scene

# TIFFTAG_DATETIME is not among them: it is when the file was written.
_TIME_TAGS = ("ACQUISITION_START_TIME", "ZERO_DOPPLER_START_TIME", "ACQUISITION_DATETIME", "ACQUISITION_TIME")
_EARTH_ENGINE_NOTE = "The bands are named as in Earth Engine, so values were taken as Sentinel-1 sigma0."


def open_image(path: Path, driver: str, options: DetectionOptions, usual_units: Units | None = None) -> Scene:
    """From the file's co-polarised band, read by GDAL's `driver`."""
    if driver == "JPEG":
        refuse_holes(path)
    source, beside = Source(path.absolute()), sidecars(path)
    aux = read_aux(beside)
    with guarded(), open_dataset(source, driver) as dataset:
        if driver == "GTiff" and has_several_images(source):
            raise SceneError("the TIFF has several pages, each a scene: save each as a file of its own")
        snap = read_snap_header(path, dataset.count) if driver == "GTiff" else SnapHeader()
        bands = list(snap.bands) or _band_infos(dataset, aux)
        labels = [band.name.lower() for band in bands]
        raster, band_note = choose_band(dataset, Raster.of(dataset, source), bands)
        if "datamask" in labels:
            raster = replace(raster, mask_band=labels.index("datamask") + 1)
        info = bands[raster.band - 1]
        polarisation = _polarisation(info.name, path.name)
        reading = read_units(dataset, raster, info, options.units, usual_units)
        placement = place(dataset, beside, aux, snap.tie_points, options.pixel_size_m)
        tags = dataset.tags()
        platform = names.platform_in(f"{path.name} {snap.name} {tags.get('TIFFTAG_IMAGEDESCRIPTION', '')}")
        stated_time = names.time_in(" ; ".join(tags.get(tag, "") for tag in _TIME_TAGS))
        incidence = _incidence(dataset, labels, beside.get("angle")) if reading.is_physical else None
        has_angle_band = "angle" in labels and info.name == polarisation
        is_earth_engine = incidence is not None and (has_angle_band or "angle" in beside)
        is_snap_sigma0 = reading.is_physical and platform is not None and info.name.startswith("Sigma0")
        notes = (band_note, reading.guess, _EARTH_ENGINE_NOTE if is_earth_engine else None)
        return Scene(
            kind="GeoTIFF" if driver == "GTiff" else "picture",
            raster=reading.raster,
            units=reading.units,
            units_assumed=reading.guess is not None,
            pixel_size_m=placement.pixel_size_m,
            pixel_size_assumed=placement.pixel_size_assumed,
            assumptions=(*filter(None, notes), *placement.assumptions),
            acquired=snap.acquired
            or stated_time
            or _alos_time(path.name, beside.get("summary"))
            or names.time_in(path.name),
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


def _incidence(dataset: Dataset, labels: list[str], angle_file: Path | None) -> Lattice | None:
    for index, label in enumerate(labels):
        if label in INCIDENCE_BANDS:
            return incidence_of_band(dataset, index + 1, dataset.width, dataset.height)
    if angle_file is None:
        return None
    # Without its angles a scene only lacks the wind, so a file that is still arriving must not fail it.
    with suppress(SceneError), guarded(), open_dataset(Source(angle_file.absolute()), "GTiff") as angles:
        if np.allclose(
            angles.bounds, dataset.bounds, rtol=0, atol=0.02 * abs(dataset.res[0]) * dataset.width
        ):
            return incidence_of_band(angles, 1, dataset.width, dataset.height)
    return None


def _alos_time(name: str, summary: Path | None) -> datetime | None:
    """From the summary.txt of an ALOS product, unless that is another scene's."""
    if summary is None:
        return None
    fields = dict(re.findall(r'(\w+)="([^"]*)"', read_sidecar(summary).decode("latin-1")))
    is_own = fields.get("Scs_SceneID", "") in name
    return names.time_in(fields.get("Img_SceneStartDateTime", "")) if is_own else None
