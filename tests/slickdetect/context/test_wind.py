import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slickdetect.context.wind import FASTEST_M_S, cmod5n, vv_over_hh, wind_speed

SPEEDS_M_S = [2, 3, 5, 7, 10, 14]
# Computed with xsarsea 2.1.2: VV, 45 degrees off the look direction.
REFERENCE_DB = {
    30: [-19.0, -16.8, -13.9, -12.1, -10.0, -7.8],
    38: [-24.1, -21.8, -18.9, -16.7, -14.1, -11.4],
    45: [-26.7, -24.8, -22.0, -19.6, -16.6, -13.7],
}


@pytest.mark.parametrize(("incidence", "decibels"), REFERENCE_DB.items())
def test_model_and_inverse_agree_with_an_independent_implementation(incidence, decibels):
    assert 10 * np.log10(cmod5n(SPEEDS_M_S, 45, incidence)) == pytest.approx(decibels, abs=0.051)
    assert wind_speed(10 ** (np.array(decibels) / 10), incidence, "VV") == pytest.approx(SPEEDS_M_S, rel=0.02)


def test_the_sea_is_brightest_upwind_and_darkest_across_the_wind():
    upwind, across, downwind = cmod5n(8, [0, 90, 180], 38)
    assert upwind > downwind > across


@given(st.floats(0.5, 20), st.floats(18, 58))
def test_inversion_recovers_the_speed_in_both_polarisations(speed, incidence):
    vv = cmod5n(speed, 45, incidence)
    assert wind_speed(vv, incidence, "VV") == pytest.approx(speed, rel=0.02)
    assert wind_speed(vv / vv_over_hh(45, incidence), incidence, "HH") == pytest.approx(speed, rel=0.02)


def test_hh_falls_behind_vv_with_incidence():
    assert 10 * np.log10(vv_over_hh(45, [20, 30, 40])) == pytest.approx([0.3, 1.1, 3.1], abs=0.1)


@pytest.mark.filterwarnings("error")
def test_wind_is_unknown_where_the_model_does_not_apply():
    assert np.isnan(wind_speed([0, -1, np.nan, np.inf], 35, "VV")).all()
    assert np.isnan(wind_speed(0.05, [17, 59, np.nan], "VV")).all()
    assert np.isnan(wind_speed([0.05], 35, "VH")).all()


def test_sea_beyond_the_table_reads_as_calm_or_as_a_storm():
    assert wind_speed([1e-9, 1e3], 35, "VV") == pytest.approx([0.2, FASTEST_M_S])
