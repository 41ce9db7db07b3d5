"""Product folders whose co-polarised image is a GeoTIFF that stands alone: TerraSAR-X, SAOCOM and RTC."""

import posixpath
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from slickdetect.errors import COMPLEX_PRODUCT, SceneError
from slickdetect.geo.datasets import file_format
from slickdetect.options import DetectionOptions, Units
from slickdetect.scenes import names
from slickdetect.scenes.readers.bands import cross_polarised_only
from slickdetect.scenes.readers.images import open_image
from slickdetect.scenes.readers.packages import Package
from slickdetect.scenes.readers.xml_files import text, utc
from slickdetect.scenes.scene import Scene

_TIFF = (".tif", ".tiff")


def open_terrasar(package: Package, options: DetectionOptions, _scratch: Path) -> Scene:
    """A detected product of TerraSAR-X, TanDEM-X or PAZ. Its counts stay uncalibrated."""
    files = _files_in(package, "IMAGEDATA")
    if any(name.lower().endswith(".cos") for name in files):
        raise SceneError(f"TerraSAR-X SSC, {COMPLEX_PRODUCT}")
    images = [name for name in files if name.lower().endswith(_TIFF)]
    scene = _open_channel(package, images, options, "TerraSAR-X")
    acquired, mission = _terrasar_annotation(package)
    return replace(scene, acquired=acquired or scene.acquired, platform=mission or scene.platform)


def open_saocom(package: Package, options: DetectionOptions, _scratch: Path) -> Scene:
    """A detected product, whose images are TIFFs without a suffix."""
    images = [name for name in _files_in(package, "Data") if not name.endswith(".xml")]
    try:
        scene = _open_channel(package, images, options, "SAOCOM")
    except SceneError as error:
        raise SceneError(f"a SAOCOM product that cannot be searched: {error}") from error
    # The time in a product's name is that of its processing.
    return replace(scene, platform="SAOCOM", acquired=None)


def open_sentinel1_rtc(package: Package, options: DetectionOptions, _scratch: Path) -> Scene:
    """Terrain-corrected gamma0, as the Planetary Computer lays it out."""
    images = [name for name in _files_in(package, "measurement") if name.lower().endswith(_TIFF)]
    return _open_channel(package, images, options, "Sentinel-1 RTC", Units.POWER)


def _files_in(package: Package, folder: str) -> list[str]:
    return sorted(name for name in package.sizes if posixpath.dirname(name) == folder)


def _open_channel(
    package: Package, images: list[str], options: DetectionOptions, kind: str, units: Units | None = None
) -> Scene:
    channels = ([name for name in images if each in names.polarisations(name)] for each in names.CO_POLARISED)
    found = next(filter(None, channels), None) or [name for name in images if not names.polarisations(name)]
    if not found:
        raise package.incomplete(str(cross_polarised_only()) if images else f"the {kind} image is missing")
    if len(found) > 1:
        raise SceneError(
            f"the {kind} product holds {len(found)} co-polarised images: deliver each on its own"
        )
    path = package.file(found[0])
    scene = open_image(path, file_format(path), options, usual_units=units)
    return replace(
        scene,
        kind=kind,
        acquired=scene.acquired or names.time_in(package.name),
        platform=scene.platform or names.platform_in(package.name),
    )


def _terrasar_annotation(package: Package) -> tuple[datetime | None, str | None]:
    """The start and the mission, from whichever XML file at the top is the main annotation."""
    for name in _files_in(package, ""):
        if name.lower().endswith(".xml"):
            with suppress(SceneError, ValueError):
                product = package.xml(name)
                start = utc(text(product, "productInfo/sceneInfo/start/timeUTC"))
                return start, product.findtext("productInfo/missionInfo/mission")
    return None, None
