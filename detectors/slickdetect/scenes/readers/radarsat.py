"""RADARSAT-2 and RCM: a product.xml that names GeoTIFFs and look-up tables.

GDAL's drivers would open whatever paths the XML holds, and read RCM only from version 3.11.
"""

import posixpath
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from slickdetect.common.arrays import Floats
from slickdetect.errors import SceneError
from slickdetect.geo.datasets import guarded, open_dataset
from slickdetect.geo.geolocation import Geolocation
from slickdetect.geo.georeferencing import from_affine, from_control_points
from slickdetect.geo.lattice import Lattice
from slickdetect.options import DetectionOptions, Units
from slickdetect.scenes import names
from slickdetect.scenes.calibration import Calibration, Table, gain_table
from slickdetect.scenes.raster import Raster, product_raster
from slickdetect.scenes.readers.bands import cross_polarised_only
from slickdetect.scenes.readers.packages import Package
from slickdetect.scenes.readers.xml_files import numbers, text, utc
from slickdetect.scenes.scene import Scene

_POLARISATIONS = (*names.CO_POLARISED, "CV", "CH")  # the compact ones hold the co-polarised return too


def open_radarsat2(package: Package, _options: DetectionOptions, _scratch: Path) -> Scene:
    """From the product's co-polarised image, with its calibration."""
    return _open_radarsat(package, "product.xml")


def open_rcm(package: Package, _options: DetectionOptions, _scratch: Path) -> Scene:
    """From the product's co-polarised image, with its calibration and noise."""
    return _open_radarsat(package, "metadata/product.xml")


def _open_radarsat(package: Package, product_name: str) -> Scene:
    """`product_name` is the path of product.xml in the package."""
    product = package.xml(product_name)
    folder = posixpath.dirname(product_name)
    images = {
        element.get("pole", ""): posixpath.join(folder, text(element, "."))
        for tag in ("fullResolutionImageData", "ipdf")
        for element in product.iterfind(f".//{{*}}{tag}")
    }
    polarisation = _usable_polarisation(product, images)
    is_rcm = product.find(".//{*}ipdf") is not None
    width = int(text(product, ".//{*}samplesPerLine" if is_rcm else ".//{*}numberOfSamplesPerLine"))
    height = int(text(product, ".//{*}numLines" if is_rcm else ".//{*}numberOfLines"))
    package.require(images[polarisation])
    if is_rcm:
        calibration, incidence = _rcm_tables(package, product, f"{folder or '.'}/calibration", polarisation)
    else:
        calibration, incidence = _radarsat2_tables(package, product)
    raster = product_raster(package.source(images[polarisation]), width, height)
    geolocation = _geolocation(product, raster)
    family = "RCM" if is_rcm else "RADARSAT-2"
    return Scene(
        kind=f"{family} {product.findtext('.//{*}productType', '')}".strip(),
        raster=raster,
        units=Units.COUNTS,
        pixel_size_m=geolocation.pixel_size_m(width, height),
        acquired=_acquired(product) or names.time_in(package.name),
        platform=product.findtext(".//{*}satellite") or family,
        polarisation=polarisation,
        geolocation=geolocation,
        calibration=calibration,
        incidence=incidence,
        is_sigma0=calibration is not None and polarisation in names.CO_POLARISED,
    )


def _usable_polarisation(product: Element, images: dict[str, str]) -> str:
    if not images:
        raise SceneError("product.xml describes neither a RADARSAT-2 nor an RCM product")
    types = (
        product.findtext(f".//{{*}}rasterAttributes/{{*}}{tag}", "") for tag in ("dataType", "sampleType")
    )
    if any(each.startswith(("Complex", "Mixed")) for each in types):
        raise SceneError(names.UNUSABLE_KINDS["SLC"])
    if "NITF" in product.findtext(".//{*}productFormat", ""):
        raise SceneError("the imagery is NITF, which is not supported: order the product as GeoTIFF")
    for polarisation in _POLARISATIONS:
        if polarisation in images:
            return polarisation
    raise cross_polarised_only()


def _radarsat2_tables(package: Package, product: Element) -> tuple[Calibration | None, Lattice | None]:
    files = {
        element.get("incidenceAngleCorrection"): text(element, ".")
        for element in product.iterfind(".//{*}lookupTable")
    }
    if "Sigma Nought" not in files:
        return None, None
    table = package.xml(files["Sigma Nought"])
    gains = numbers(table, "{*}gains")
    columns = np.arange(len(gains), dtype=np.float64)
    calibration = Calibration(gain=gain_table([(0, columns, gains)]), offset=float(text(table, "{*}offset")))
    if "Beta Nought" not in files:
        return calibration, None
    sines = numbers(package.xml(files["Beta Nought"]), "{*}gains") / np.where(gains > 0, gains, np.nan)
    return calibration, _incidence(columns, np.degrees(np.arcsin(sines.clip(0, 1))))


def _rcm_tables(
    package: Package, product: Element, folder: str, polarisation: str
) -> tuple[Calibration | None, Lattice | None]:
    def named(selector: str) -> Element | None:
        name = product.findtext(".//{*}" + selector)
        return package.xml(posixpath.join(folder, name.strip())) if name else None

    pole = f"[@pole='{polarisation}']"
    table = named(f"lookupTableFileName[@sarCalibrationType='Sigma Nought']{pole}")
    if table is None:  # geocoded products have none
        return None, None
    gains = numbers(table, "{*}gains")
    gain = gain_table([(0, _columns(table, "Lut", len(gains)), gains)])
    calibration = Calibration(gain=gain, offset=float(text(table, "{*}offset")))
    if product.findtext(".//{*}noiseSubtractionPerformed") != "true":
        calibration = replace(calibration, noise=_rcm_noise(named(f"noiseLevelFileName{pole}"), gain))
    listed = named("incidenceAngleFileName")
    if listed is None:
        return calibration, None
    angles = np.array([float(text(angle, ".")) for angle in listed.iterfind("{*}angles")])
    return calibration, _incidence(_columns(listed, "Angles", len(angles)), angles)


def _rcm_noise(levels: Element | None, gain: Table) -> Table | None:
    """The file gives noise as sigma0 in dB, and calibration wants squared counts."""
    for level in () if levels is None else levels.iterfind("{*}referenceNoiseLevel"):
        if level.findtext("{*}sarCalibrationType") == "Sigma Nought":
            decibels = numbers(level, "{*}noiseLevelValues")
            columns = _columns(level, "Noise", len(decibels))
            noise = np.where(decibels < 0, 10 ** (decibels / 10), 0) * gain.at(np.zeros(1), columns + 0.5)[0]
            return Table.of([(0, columns, noise)], most_columns=2048)
    return None


def _columns(table: Element, what: str, count: int) -> Floats:
    """The step is negative when columns run from far range to near."""
    first, step = (float(text(table, tag)) for tag in (f"{{*}}pixelFirst{what}Value", "{*}stepSize"))
    return first + step * np.arange(count, dtype=np.float64)


def _incidence(columns: Floats, angles: Floats) -> Lattice | None:
    table = Table.of([(0, columns, np.where(angles < 80, angles, 0))], most_columns=64)
    if table is None or len(table.columns) < 2:
        return None
    return Lattice(table.columns, (0, 1), table.values.repeat(2, axis=0))


def _geolocation(product: Element, raster: Raster) -> Geolocation:
    points = [
        [float(text(point, f"*/{{*}}{name}")) + 0.5 for name in ("pixel", "line")]
        + [float(text(point, f"*/{{*}}{name}")) for name in ("longitude", "latitude")]
        + [float(point.findtext("*/{*}height") or 0)]
        for point in product.iterfind(".//{*}imageTiePoint")
    ]
    if len(points) < 3:  # a geocoded product may rely on its GeoTIFF
        with guarded(), open_dataset(raster.source, raster.driver) as dataset:
            if dataset.crs and not dataset.transform.is_identity:
                return from_affine(dataset.transform, dataset.crs.to_wkt(), raster.width, raster.height)
        raise SceneError(
            f"the product has no position: product.xml lists {len(points)} of at least 3 tie points"
        )
    return from_control_points(points, raster.width, raster.height)


def _acquired(product: Element) -> datetime | None:
    try:
        return utc(product.findtext(".//{*}rawDataStartTime", ""))
    except ValueError:
        return None
