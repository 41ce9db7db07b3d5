"""Small CF NetCDF files of wind, current and ice."""

from datetime import UTC, datetime

import numpy as np
from scipy.io import netcdf_file

NOON = datetime(2024, 3, 1, 12, tzinfo=UTC).timestamp()
# A name that gives a simulated scene this time. Such a scene lies near 40.3 W, 39.6 N.
SCENE_NAME = "sea_20240301T120000.tif"
LONS, LATS = np.arange(-43, -37.9, 0.25), np.arange(37, 42.1, 0.25)


def write_grids(path, variables, hours=range(-12, 25, 3), lons=LONS, lats=LATS, units="m s-1", levels=None):
    """Each variable is a number, or a function of the hour since NOON, the latitude and the longitude."""
    axes = {"time": np.array(hours, float), "latitude": lats, "longitude": lons}
    axis_units = ["hours since 2024-03-01 12:00:00", "degrees_north", "degrees_east"]
    if levels:  # the name, unit and values of a further axis, which the functions take second
        axes = {"time": axes["time"], levels[0]: np.array(levels[2], float)} | axes
        axis_units.insert(1, levels[1])
    with netcdf_file(path, "w") as file:
        file.Conventions = "CF-1.6"
        for (name, values), unit in zip(axes.items(), axis_units, strict=True):
            file.createDimension(name, len(values))
            axis = file.createVariable(name, "d", (name,))
            axis[:], axis.units, axis.standard_name = values, unit, name
        for name, value in variables.items():
            variable = file.createVariable(name, "f", tuple(axes))
            variable[:] = value(*np.meshgrid(*axes.values(), indexing="ij")) if callable(value) else value
            variable.units = units
    return path


def write_wind(path, east, north=0.0, **layout):
    return write_grids(path, {"u10": east, "v10": north}, **layout)


def write_ice(path, percent, hours=(0,), **layout):
    return write_grids(path, {"ice_conc": percent}, hours, units="%", **layout)
