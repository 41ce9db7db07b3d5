import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyproj import Geod

from slickdetect.context.advection import Weather, advect, offsets_m


def test_oil_moves_with_the_current_and_three_percent_of_the_wind_for_its_own_age():
    lons, lats = advect(179.99, 60, [0, 3600, 7200], 7200, Weather.constant(wind=10, current=0.4j))
    bearings, _, metres = Geod(ellps="WGS84").inv([179.99] * 3, [60] * 3, lons, lats)
    assert metres == pytest.approx([3600, 1800, 0], rel=0.005, abs=0.01)
    assert bearings[0] == pytest.approx(36.9, abs=0.2)
    assert lons[0] < -179


def test_no_weather_moves_nothing():
    assert np.allclose(advect([3, 4], [50, 51], 0, 9000, Weather()), [[3, 4], [50, 51]])


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.floats(-180, 180), st.floats(-80, 80), st.complex_numbers(max_magnitude=25), st.floats(0, 86_400))
def test_going_back_in_time_returns_to_the_start(lon, lat, wind, seconds):
    weather = Weather.constant(wind)
    back = advect(*advect(lon, lat, 0, seconds, weather), seconds, 0, weather)
    assert abs(offsets_m(*back, lon, lat)) < 1
