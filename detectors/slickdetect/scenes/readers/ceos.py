"""CEOS products of RADARSAT-1 and ERS, through GDAL's SAR_CEOS driver. Their counts stay uncalibrated."""

import re
from pathlib import Path

from slickdetect.errors import IncompleteSceneError, SceneError
from slickdetect.geo.datasets import Source, guarded, open_dataset
from slickdetect.geo.georeferencing import from_control_points
from slickdetect.options import Units
from slickdetect.scenes import names
from slickdetect.scenes.discovery import sidecars
from slickdetect.scenes.raster import Raster
from slickdetect.scenes.scene import Scene

# By how the mission's id begins: the platform, and the only polarisation it had.
_MISSIONS = {
    "RSAT": ("RADARSAT-1", "HH"),
    "ERS1": ("ERS-1", "VV"),
    "ERS2": ("ERS-2", "VV"),
    "JERS": ("JERS-1", "HH"),
}


def open_ceos(path: Path, scratch: Path) -> Scene:
    """From the image file, with its leader file beside it."""
    _check_length(path)
    # The driver opens neighbours by name and follows links, so it gets a folder with only these two files.
    folder = scratch.absolute() / "ceos"
    folder.mkdir(exist_ok=True)
    leader = sidecars(path).get("leader")
    for name, target in (("scene.D", path), ("scene.L", leader)):
        (folder / name).unlink(missing_ok=True)
        if target:
            (folder / name).symlink_to(target.absolute())
    source = Source(folder / "scene.D")
    try:
        with guarded(), open_dataset(source, "SAR_CEOS") as dataset:
            raster = Raster.of(dataset, source)
            points = [(p.col, p.row, p.x, p.y, 0) for p in dataset.gcps[0]]
            tags = dataset.tags()
        geolocation = from_control_points(points, raster.width, raster.height)
    except SceneError as error:
        if leader is None:  # some image files need none
            raise IncompleteSceneError("the CEOS leader file (LEA_01.001 or .L) is missing") from error
        raise
    mission = re.sub(r"\W", "", tags.get("CEOS_MISSION_ID", ""))
    platform, polarisation = _MISSIONS.get(mission[:4], (mission or None, None))
    return Scene(
        kind="CEOS",
        raster=raster,
        units=Units.COUNTS,
        pixel_size_m=geolocation.pixel_size_m(raster.width, raster.height),
        acquired=names.time_in(tags.get("CEOS_ACQUISITION_TIME", "")[:14]),
        platform=platform,
        polarisation=polarisation,
        geolocation=geolocation,
    )


def refuse_alos_ceos(name: str) -> None:
    """Raises SceneError for ALOS's image files, which GDAL's driver can neither place nor calibrate."""
    if found := re.fullmatch(r"IMG-[HV]{2}-(ALOS\d|ALPSR)[^.]*\.\d[\w-]*", name):
        mission = {"ALPSR": "ALOS"}.get(found[1], f"ALOS-{found[1][-1]}")
        raise SceneError(f"an {mission} product in CEOS format, which is not supported: order it as GeoTIFF")


def _check_length(path: Path) -> None:
    """The first record gives its own length, then the number and length of the image's records."""
    with path.open("rb") as file:
        descriptor = file.read(192)
    records, record_bytes = descriptor[180:186].strip(), descriptor[186:192].strip()
    if not (records.isdigit() and record_bytes.isdigit()):
        raise SceneError("not a CEOS image file, or one cut off within its header")
    size, whole_size = (
        path.stat().st_size,
        int.from_bytes(descriptor[8:12]) + int(records) * int(record_bytes),
    )
    if size < whole_size:
        raise SceneError(f"the file is cut off: it has {size:,} of the {whole_size:,} bytes in its header")
