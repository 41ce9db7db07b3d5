"""Finds the wind, current and sea ice in a CF NetCDF or GRIB file, and says where and when each holds."""

import itertools
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import rasterio
from affine import Affine

from slickdetect.common.files import FileState, file_state
from slickdetect.errors import SceneError, UsageError
from slickdetect.geo.datasets import Dataset, guarded

SUFFIXES: tuple[str, ...] = (".nc", ".nc4", ".cdf", ".netcdf", ".grib", ".grib2", ".grb", ".grb2", ".anl", "")
SUFFIXES += tuple(f".f{hour:03}" for hour in range(385))  # as GFS names its steps
DAY_S = 86_400.0

# By CF standard name, or by the variable's own name in lower case.
_QUANTITIES = {
    "wind_east": ("eastward_wind", "x_wind", "u10", "10u", "air_u", "ugrd_10maboveground", "ugrd10m"),
    "wind_north": ("northward_wind", "y_wind", "v10", "10v", "air_v", "vgrd_10maboveground", "vgrd10m"),
    "current_east": ("eastward_sea_water_velocity", "surface_eastward_sea_water_velocity", "uo", "water_u"),
    "current_north": (
        "northward_sea_water_velocity",
        "surface_northward_sea_water_velocity",
        "vo",
        "water_v",
    ),
    "ice": ("sea_ice_area_fraction", "siconc", "ice_conc", "cdr_seaice_conc"),
}
_GRIB_ELEMENTS = {
    "wind_east": ("UGRD 10-HTGL", "10U", "u-component_of_wind_height_above_ground"),
    "wind_north": ("VGRD 10-HTGL", "10V", "v-component_of_wind_height_above_ground"),
    "current_east": ("UOGRD 0-SFC", "UOGRD 0-DBSL"),
    "current_north": ("VOGRD 0-SFC", "VOGRD 0-DBSL"),
    "ice": ("ICEC", "CI"),
}
_QUANTITY_OF = {
    name: quantity for quantity in _QUANTITIES for name in (*_QUANTITIES[quantity], *_GRIB_ELEMENTS[quantity])
}
_SPEED_UNITS = {r"m(et(er|re)s?)?(/|per)?s.*": 1.0, r"(cm|centimet).*": 0.01, r"(knots?|kts?|kn)": 0.5144}
_TIME_UNITS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400}
_SINCE = re.compile(
    r"(second|minute|hour|day)s? since (\d+)-(\d+)-(\d+)(?:[ t]+(\d+)(?::(\d+))?(?::([\d.]+))?)?"
    r" ?(?:z|utc|([-+]\d\d?):?(\d\d)?)?"
)


@dataclass(frozen=True)
class Grid:
    projection: str | None  # as WKT; None for longitude and latitude
    transform: Affine
    shape: tuple[int, int]


@dataclass(frozen=True)
class Variable:
    quantity: str
    path: Path
    name: str | None  # within a NetCDF file that has several
    driver: str
    grid: Grid
    bands: tuple[tuple[float, int], ...]  # each time, with its band
    issued: float  # of two values for one time, the later issued wins
    factor: float = 1.0  # to metres a second, or to a fraction
    mean_of: tuple[float, float] | None = None  # the period, if it is one mean of several days


_known: dict[Path, tuple[FileState, list[Variable] | str]] = {}  # or why the file was refused


def variables_in(path: Path) -> list[Variable]:
    """Looks at a file again only when it has changed. Raises UsageError."""
    try:
        state = file_state([path])
        if path not in _known or _known[path][0] != state:
            _known[path] = state, _scan(path)
    except UsageError as error:
        _known[path] = state, str(error)
    except OSError as error:
        raise UsageError(f"cannot be read ({error.strerror})") from None
    if isinstance(found := _known[path][1], str):
        raise UsageError(found)
    return found


@contextmanager
def opened(path: Path, driver: str, name: str | None = None) -> Iterator[Dataset]:
    """Raises UsageError, also for a failure to read while it is open."""
    source = f'NETCDF:"{path.absolute()}":{name}' if name else path.absolute()
    try:
        with guarded(), rasterio.open(source, driver=driver, sharing=False) as dataset:
            yield dataset
    except SceneError:
        raise UsageError("is cut off or damaged") from None


def _scan(path: Path) -> list[Variable]:
    if not path.is_file():
        raise UsageError("is not a file")
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(256)
        file.seek(max(size - 4096, 0))
        tail = file.read()
    if head.startswith(b"CDF"):
        _check_is_whole(path)
    if head.startswith((b"CDF", b"\x89HDF")):
        return _netcdf_variables(path)
    if b"GRIB" not in head:
        raise UsageError("is a zip; unpack it" if head.startswith(b"PK") else "is neither NetCDF nor GRIB")
    if not tail.rstrip(b"\0\r\n\3").endswith(b"7777"):
        raise UsageError("is cut off or damaged")
    return _grib_variables(path)


def _grib_variables(path: Path) -> list[Variable]:
    found = []
    with opened(path, "GRIB") as dataset:
        grid = _grid(dataset)
        for band in dataset.indexes:
            tags = dataset.tags(band)
            element = tags.get("GRIB_ELEMENT", "")
            if quantity := _QUANTITY_OF.get(element) or _QUANTITY_OF.get(
                f"{element} {tags['GRIB_SHORT_NAME']}"
            ):
                valid, issued = (float(tags[f"GRIB_{name}_TIME"].split()[0]) for name in ("VALID", "REF"))
                _check_orientation(quantity, grid)
                found.append(Variable(quantity, path, None, "GRIB", grid, ((valid, band),), issued))
    return found


def _check_is_whole(path: Path) -> None:
    """GDAL reads the missing end of a classic NetCDF file as zeros. SciPy maps every variable, and fails."""
    from scipy.io import netcdf_file

    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            netcdf_file(file, mmap=True).close()
    except (ValueError, TypeError, LookupError, OverflowError):
        raise UsageError("is cut off or damaged, or is CDF-5, which is not read") from None


def _netcdf_variables(path: Path) -> list[Variable]:
    with opened(path, "netCDF") as dataset:
        names = [name.rpartition(":")[2] for name in dataset.subdatasets] or [None] * bool(dataset.count)
    found = []
    for name in names:
        with opened(path, "netCDF", name) as dataset:
            if variable := _netcdf_variable(path, name, dataset):
                found.append(variable)
    return found


def _netcdf_variable(path: Path, name: str | None, dataset: Dataset) -> Variable | None:
    own, tags = dataset.tags(1), dataset.tags()
    title = own.get("NETCDF_VARNAME", "")
    quantity = _QUANTITY_OF.get(own.get("standard_name", "")) or _QUANTITY_OF.get(title.lower())
    # Winds at other heights, and ice before its filters, have the same standard names.
    if quantity is None or re.search(r"^raw_|(?<!\d)(80|100|200)(?!\d)", title):
        return None
    if not (bands := _surface_bands(tags, title)):
        return None
    grid = _grid(dataset)
    _check_orientation(quantity, grid)
    factor = _factor(quantity, own.get("units", ""), title)
    mean_of = _long_period(tags) if len(bands) == 1 else None
    return Variable(quantity, path, name, "netCDF", grid, bands, path.stat().st_mtime, factor, mean_of)


def _surface_bands(tags: Mapping[str, str], title: str) -> tuple[tuple[float, int], ...]:
    """Each time and band at the sea's surface, or 10 m above it. GDAL numbers the bands last axis first."""
    axes = {
        axis: [float(value) for value in tags.get(f"NETCDF_DIM_{axis}_VALUES", "0").strip("{}").split(",")]
        for axis in filter(None, tags.get("NETCDF_DIM_EXTRA", "").strip("{}").split(","))
    }
    clocks = [axis for axis in axes if " since " in tags.get(f"{axis}#units", "")]
    if len(clocks) != 1:
        raise UsageError(f"its variable {title} needs one time axis, and has {len(clocks)}")
    origin, unit_s = _clock(tags[f"{clocks[0]}#units"], tags.get(f"{clocks[0]}#calendar", "standard"))
    bands = []
    for band, values in enumerate(itertools.product(*axes.values()), start=1):
        place = dict(zip(axes, values, strict=True))
        time = origin + unit_s * place.pop(clocks[0]) + 3600 * place.pop("step", 0)
        if all(_is_surface(axis, value, axes[axis], tags) for axis, value in place.items()):
            bands.append((time, band))
    return tuple(bands)


def _is_surface(axis: str, value: float, values: list[float], tags: Mapping[str, str]) -> bool:
    if tags.get(f"{axis}#units", "").lower() in ("pa", "hpa", "millibar", "millibars", "mb"):
        return False
    if "height" in axis.lower():
        return value == 10
    if "depth" in axis.lower():
        return abs(value) == min(map(abs, values)) <= 15
    return axis == "expver" or value == min(values, key=abs)  # ERA5 keeps each time under one of two expvers.


def _clock(units: str, calendar: str) -> tuple[float, int]:
    """The origin of a time axis, and the seconds in its unit."""
    found = _SINCE.fullmatch(units.strip().lower())
    if found and calendar.lower() in ("standard", "gregorian", "proleptic_gregorian"):
        year, month, day, hour, minute, second, zone_hours, zone_minutes = map(float, found.groups("0")[1:])
        zone_s = 3600 * zone_hours + np.copysign(60 * zone_minutes, zone_hours)
        with suppress(ValueError):
            midnight = datetime(int(year), int(month), int(day), tzinfo=UTC).timestamp()
            return midnight + 3600 * hour + 60 * minute + second - zone_s, _TIME_UNITS[found[1]]
    raise UsageError(f"its times ({units[:60]}, {calendar[:30]}) are not dates of the ordinary calendar")


def _long_period(tags: Mapping[str, str]) -> tuple[float, float] | None:
    with suppress(KeyError, ValueError):
        start, end = (
            datetime.fromisoformat(tags[f"NC_GLOBAL#time_coverage_{side}"][:10])
            .replace(tzinfo=UTC)
            .timestamp()
            for side in ("start", "end")
        )
        return (start, end) if 2 * DAY_S < end - start <= 31 * DAY_S else None
    return None


def _factor(quantity: str, units: str, title: str) -> float:
    plain = re.sub(r"[\s._]", "", units.lower())
    if quantity == "ice":
        return 0.01 if plain in ("%", "percent") else 1.0
    for pattern, factor in _SPEED_UNITS.items():
        if re.fullmatch(pattern, plain):
            return factor
    raise UsageError(f"its variable {title} is in {units[:30]!r}, and not in m/s, cm/s or knots")


def _grid(dataset: Dataset) -> Grid:
    transform, crs = dataset.transform, dataset.crs
    is_degrees = crs is None or crs.to_dict().get("proj") == "longlat"
    if transform.is_identity or (
        is_degrees and max(abs(dataset.bounds.top), abs(dataset.bounds.bottom)) > 95
    ):
        raise UsageError("its grid is irregular or names no projection; regrid it to longitude and latitude")
    return Grid(None if is_degrees else crs.to_wkt(), transform, dataset.shape)


def _check_orientation(quantity: str, grid: Grid) -> None:
    if quantity != "ice" and grid.projection:
        raise UsageError("its vectors lie on a projected grid; regrid them to longitude and latitude")
