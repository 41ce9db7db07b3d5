from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest
import shapely

from slickdetect.context.advection import sample
from slickdetect.context.conditions import load_conditions
from slickdetect.options import DetectionOptions
from tests.support.weather import NOON, write_grids, write_ice, write_wind

REAL = Path(__file__).resolve().parents[4] / "shared" / "data" / "context"


def conditions(lon=-40.3, lat=39.6, time=NOON, **paths):
    scene = {
        "acquired": datetime.fromtimestamp(time, UTC).isoformat(),
        "footprint": shapely.geometry.mapping(shapely.Point(lon, lat).buffer(0.1)),
    }
    return load_conditions(scene, DetectionOptions(**paths, context_wait_s=120))


def test_wind_is_linear_in_place_and_time_and_unknown_beyond_the_file(tmp_path):
    path = write_wind(
        tmp_path / "a.nc", lambda hour, lat, lon: lon + 45 + hour / 3, lambda hour, lat, lon: lat - 39
    )
    weather = conditions(weather=path).weather
    assert weather.wind_at(-40.3, 39.6, NOON + 3600) == pytest.approx(4.7 + 1 / 3 + 0.6j, abs=1e-4)
    assert np.isnan(weather.wind_at([-44, -40.3], 39.6, [NOON, NOON + 26 * 3600])).all()
    assert weather.current is None


@pytest.mark.parametrize(
    ("hours", "lon", "words"),
    [
        ((-6, -3), -40.3, "nearest time is 2024-03-01 09:00"),
        ((-9, 9), -40.3, "nearest time"),
        ((0, 3), 10, "place"),
    ],
)
def test_weather_of_another_time_or_place_is_missing(tmp_path, hours, lon, words):
    found = conditions(lon, weather=write_wind(tmp_path / "a.nc", 8, hours=hours))
    assert (found.weather.wind, found.id, found.notes["weather"]["state"]) == (None, None, "missing")
    assert words in found.notes["weather"]["note"]


@pytest.mark.parametrize(("first", "lon"), [(0, -0.4), (-180, 179.6), (0, 179.6), (0, -40)])
def test_a_global_grid_has_no_seam(tmp_path, first, lon):
    layout = {"lons": np.arange(first, first + 360.0), "hours": (0,)}
    path = write_wind(tmp_path / "a.nc", lambda hour, lat, lon: 10 * np.sin(np.radians(lon)), **layout)
    lons = lon + np.array([-1, 0, 1])
    found = conditions(lon, weather=path).weather.wind_at((lons + 180) % 360 - 180, 39.6, NOON)
    assert found.real == pytest.approx(10 * np.sin(np.radians(lons)), abs=0.01)


def test_a_folder_joins_times_and_currents_and_names_its_broken_files(tmp_path):
    write_wind(tmp_path / "before.nc", 4, hours=(-3,))
    write_wind(tmp_path / "after.nc", 8, hours=(3,))
    write_grids(tmp_path / "ocean.nc", {"uo": 0, "vo": 20}, hours=(-12, 12), units="cm/s")
    whole = write_wind(tmp_path / "cut.nc", 30).read_bytes()
    (tmp_path / "cut.nc").write_bytes(whole[:-8])
    found = conditions(weather=tmp_path)
    assert found.weather.oil_velocity(-40.3, 39.6, NOON) == pytest.approx(0.18 + 0.2j)
    assert "cut.nc: is cut off" in found.notes["weather"]["note"]


def test_a_file_of_the_wrong_kind_is_refused_for_that(tmp_path):
    (tmp_path / "page.nc").write_text("<html>")
    notes = conditions(weather=tmp_path / "page.nc", sea_ice=write_wind(tmp_path / "a.nc", 5)).notes
    assert notes["weather"] == {"state": "failed", "note": "page.nc: is neither NetCDF nor GRIB."}
    assert notes["sea_ice"] == {"state": "failed", "note": "a.nc: holds no sea ice concentration."}


@pytest.mark.parametrize(("days", "state"), [(-1, "missing"), (0, "used"), (1, "used"), (2, "missing")])
def test_an_ice_chart_holds_for_its_day_and_the_next(tmp_path, days, state):
    found = conditions(time=NOON + days * 86_400, sea_ice=write_ice(tmp_path / "ice.nc", 80))
    assert found.notes["sea_ice"]["state"] == state


@pytest.mark.skipif(not REAL.is_dir(), reason="the real files are not distributed")
@pytest.mark.parametrize(
    ("name", "time", "lon", "lat", "expected"),
    [
        ("sea-ice/NSIDC0081_SEAICE_PS_N25km_20240820_v2.0.nc", "2024-08-20T06", -60, 85, (0.5, 1)),
        ("sea-ice/NSIDC0081_SEAICE_PS_N25km_20240820_v2.0.nc", "2024-08-20T06", 5, 68, (0, 0)),
        ("sea-ice/ice_conc_nh_ease2-250_cdr-v3p1_202002.nc", "2020-02-03T06", -85, 60, (0.9, 1)),
        ("weather/era5-new-layout.nc", "2025-11-09T01", 110, -5, (0.1, 20)),
        ("weather/era5-old-layout.nc", "2019-06-10T06", 2, 60, (0.1, 20)),
        ("weather/gfs-gnome.nc", "2023-03-02T14", -125, 48, (0.1, 25)),
        ("weather/gfs.grib2", "2011-01-15T12", 179.9, 40, (0.1, 30)),
    ],
)
def test_real_files_are_read(name, time, lon, lat, expected):
    time = datetime.fromisoformat(f"{time}:00Z").timestamp()
    found = conditions(lon, lat, time, **{name.split("/")[0].replace("-", "_"): REAL / name})
    value = abs(sample(found.sea_ice or found.weather.wind, lon, lat, time))
    assert expected[0] <= value <= expected[1], found.notes


@pytest.mark.parametrize(
    ("levels", "east", "expected"),
    [
        (("depth", "m", [0.49, 5, 50]), lambda hour, depth, *_: depth, 0.49),
        (("height_above_ground", "m", [2, 10, 100]), lambda hour, height, *_: height, 10),
        (("expver", "1", [1, 5]), lambda hour, ver, *_: np.where((hour > 0) == (ver == 5), -7, np.nan), -7),
        (("level", "hPa", [1000, 850]), 7, np.nan),
    ],
)
def test_only_the_surface_is_taken_from_a_file_with_levels(tmp_path, levels, east, expected):
    weather = conditions(weather=write_wind(tmp_path / "a.nc", east, levels=levels)).weather
    assert weather.wind_at(-40.3, 39.6, NOON + 3600).real == pytest.approx(expected, nan_ok=True)
