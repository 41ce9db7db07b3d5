"""Sentinel-1 GRD products: SAFE, COG_SAFE and the layout on AWS. GDAL's SAFE driver cannot calibrate them."""

import posixpath
import re
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np
from rasterio.windows import Window

from slickdetect.errors import SceneError
from slickdetect.geo.datasets import guarded, open_dataset
from slickdetect.geo.georeferencing import from_control_points, lattice_through
from slickdetect.geo.water_level import at_water_level
from slickdetect.options import DetectionOptions, Units
from slickdetect.scenes import names
from slickdetect.scenes.calibration import Calibration
from slickdetect.scenes.raster import product_raster
from slickdetect.scenes.readers.bands import cross_polarised_only
from slickdetect.scenes.readers.packages import Package
from slickdetect.scenes.readers.sentinel1_tables import read_gain, read_noise
from slickdetect.scenes.readers.xml_files import text, utc
from slickdetect.scenes.scene import Scene

_NEEDED = {
    "annotation": re.compile(r"annotation/s1[^/]*\.xml"),
    "calibration": re.compile(r"annotation/calibration/calibration-[^/]*\.xml"),
    "noise": re.compile(r"annotation/calibration/noise-[^/]*\.xml"),
    "measurement": re.compile(r"measurement/[^/]*\.tiff?"),
}
_LONG_STEM = re.compile(r"s1[a-z]-(\w+)-grd-(\w\w)-[^/.]*")
_GRID_FIELDS = ("pixel", "line", "longitude", "latitude", "height", "incidenceAngle")
_FIRST_RELIABLE_NOISE = 2.53  # processor versions
_FIRST_CLEAN_BORDER = 2.90


def open_sentinel1(package: Package, _options: DetectionOptions, _scratch: Path) -> Scene:
    """From the product's co-polarised image, with its calibration and thermal noise."""
    manifest = _manifest(package)
    polarisation, files = _needed_files(package, manifest)
    annotation = package.xml(files["annotation"])
    image = "imageAnnotation/imageInformation/"
    width, height = (int(text(annotation, image + name)) for name in ("numberOfSamples", "numberOfLines"))
    across_m, down_m = (
        float(text(annotation, f"{image}{axis}PixelSpacing")) for axis in ("range", "azimuth")
    )
    points = annotation.iterfind("geolocationGrid/geolocationGridPointList/*")
    grid = np.array([[float(text(point, name)) for name in _GRID_FIELDS] for point in points]).reshape(-1, 6)
    grid[:, :2] += 0.5  # the annotation counts pixel centres
    geolocation = from_control_points(at_water_level(grid[:, :5], grid[:, 5]), width, height)
    calibration, notes = _calibration(
        package, files, annotation, _processor_version(manifest), (width, height)
    )
    return Scene(
        kind=f"Sentinel-1 {re.sub('S[1-6]', 'SM', text(annotation, 'adsHeader/mode'))} GRD",
        units=Units.COUNTS,
        pixel_size_m=(across_m, down_m),
        assumptions=notes,
        acquired=utc(text(annotation, "adsHeader/startTime")),
        platform=names.platform_in(text(annotation, "adsHeader/missionId")),
        polarisation=polarisation,
        geolocation=geolocation,
        calibration=calibration,
        incidence=lattice_through(grid[:, 0], grid[:, 1], grid[:, 5], width, height),
        is_sigma0=True,
        raster=product_raster(package.source(files["measurement"]), width, height),  # last: it may unzip
    )


def _manifest(package: Package) -> Element:
    name = package.require("manifest.safe")
    try:
        manifest = package.xml(name)
    except SceneError as error:
        raise package.incomplete(str(error)) from error
    family = manifest.findtext(".//{*}platform/{*}familyName")
    if family and family.upper() != "SENTINEL-1":
        raise SceneError(f"a {family} product, not a radar scene that can be searched")
    kind = manifest.findtext(".//{*}productType")
    if kind != "GRD":
        raise SceneError(names.UNUSABLE_KINDS.get(kind or "", "the manifest does not describe a GRD product"))
    return manifest


def _needed_files(package: Package, manifest: Element) -> tuple[str, dict[str, str]]:
    """The co-polarisation, and its four files once each has the size in the manifest."""
    listed = {
        posixpath.normpath(location.get("href", "")): int(stream.get("size", 0))
        for stream in manifest.iterfind(".//{*}byteStream")
        for location in stream.iterfind("{*}fileLocation")
    }
    present = {each for name in listed for each in names.polarisations(name)}
    polarisation = next((each for each in names.CO_POLARISED if each in present), None)
    if polarisation is None:
        raise cross_polarised_only()
    files = {}
    for role, pattern in _NEEDED.items():
        name = next(
            (n for n in listed if pattern.fullmatch(n) and polarisation in names.polarisations(n)), None
        )
        if name is None:
            raise SceneError(f"the manifest lists no {polarisation} {role} file inside the product")
        files[role] = _whole_file(package, name, listed[name])
    return polarisation, files


def _whole_file(package: Package, listed_name: str, listed_size: int) -> str:
    short_name = _LONG_STEM.sub(r"\1-\2", listed_name)
    is_aws = listed_name not in package.sizes and short_name in package.sizes
    name = package.require(short_name if is_aws else listed_name)
    size = package.sizes[name]
    if size == listed_size or (name.startswith("measurement") and _is_recompressed(package, name)):
        return name
    problem = f"{name} has {size:,} bytes, where the manifest lists {listed_size:,}"
    if size > listed_size:
        raise SceneError(f"the product is damaged or was edited: {problem}")
    raise package.incomplete(problem if size else f"{name} is empty")


def _is_recompressed(package: Package, name: str) -> bool:
    """Mirrors may compress the image and keep the old manifest. It is whole if its last block decodes."""
    try:
        with guarded(), open_dataset(package.source(name), "GTiff") as dataset:
            dataset.read(1, window=Window(dataset.width - 1, dataset.height - 1, 1, 1))
            rows, columns = dataset.block_shapes[0]
            last = f"BLOCK_OFFSET_{(dataset.width - 1) // columns}_{(dataset.height - 1) // rows}"
            return dataset.compression is not None and bool(dataset.get_tag_item(last, "TIFF", bidx=1))
    except SceneError:
        return False


def _processor_version(manifest: Element) -> float:
    """A COG product lists its converter first, so the processor is found by name."""
    software = manifest.find(".//{*}software[@name='Sentinel-1 IPF']")
    return np.inf if software is None else float(software.get("version") or "inf")


def _calibration(
    package: Package, files: dict[str, str], annotation: Element, version: float, size: tuple[int, int]
) -> tuple[Calibration, tuple[str, ...]]:
    gain = read_gain(package.xml(files["calibration"]))
    border = size if version < _FIRST_CLEAN_BORDER else None
    plain = Calibration(gain=gain, noisy_border_of=border)
    if annotation.findtext("imageAnnotation/*/thermalNoiseCorrectionPerformed") == "true":
        return plain, ()
    if version < _FIRST_RELIABLE_NOISE:
        return plain, (f"Thermal noise was not removed: processor {version:.2f} wrote unreliable tables.",)
    try:
        noise, blocks = read_noise(package.xml(files["noise"]))
    except (SceneError, ValueError):
        noise, blocks = None, ()
    if noise is None:
        return plain, ("Thermal noise was not removed: the product's noise table is empty or damaged.",)
    return Calibration(gain=gain, noise=noise, noise_blocks=blocks, noisy_border_of=border), ()
