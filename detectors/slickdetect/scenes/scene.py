"""What every reader returns."""

from dataclasses import dataclass
from datetime import datetime

from slickdetect.geo.geolocation import Geolocation
from slickdetect.geo.lattice import Lattice
from slickdetect.options import Units
from slickdetect.scenes.calibration import Calibration
from slickdetect.scenes.raster import Raster


@dataclass(frozen=True, kw_only=True)
class Scene:
    """Small, picklable and without open files, because it is sent to every tile's task."""

    kind: str
    raster: Raster
    units: Units  # of the raster's pixels
    pixel_size_m: tuple[float, float]  # along a row, down a column
    units_assumed: bool = False
    pixel_size_assumed: bool = False
    assumptions: tuple[str, ...] = ()  # sentences for the report
    acquired: datetime | None = None
    platform: str | None = None
    polarisation: str | None = None
    geolocation: Geolocation | None = None
    calibration: Calibration | None = None
    incidence: Lattice | None = None  # degrees
    is_sigma0: bool = False  # power, after any calibration, is absolute C-band sigma0
