"""A slick is found whatever its size, its pixels and its stretch, and what a processor draws is not."""

import cv2
import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.forms import FORMS
from slickdetect.options import Units
from slickdetect.regions.segmentation.windows import SIDE, network_input
from slickdetect.simulation import blot
from tests.support.seas import detect, detect_power, outlines, overlap, sea_with, streak

SLICK = streak((350, 300), (520, 480), (600, 720))
ROWS, COLUMNS = np.indices((1000, 1000))


@given(st.floats(0.01, 100), st.floats(-1000, 1000))
def test_no_gain_or_offset_shows_in_the_network_s_input(gain, offset):
    window = np.random.default_rng(0).normal(0, 50, (SIDE, SIDE)).astype("f4")
    window[30:36] -= 200
    window[:, :20] = np.nan
    changed = window * np.float32(gain) + np.float32(offset)
    np.testing.assert_allclose(network_input(changed), network_input(window), atol=0.01)


def test_a_spill_150_km_wide_is_one_region(tmp_path):
    spill = shapely.Polygon(blot((800, 800), 375, np.random.default_rng(2), 0.3))
    report = detect_power(tmp_path, sea_with([spill], 1600, 200, looks=50), pixel_m=200)
    assert [overlap(outline, spill) > 0.9 for outline in outlines(report)] == [True]


def test_a_broken_streak_is_one_slick_along_its_whole_length(tmp_path):
    along = np.linspace(200, 1800, 161)
    spine = np.column_stack([along, 1000 + 120 * np.sin(along / 260)])
    pieces = [streak(*spine[start : start + 37], width=8) for start in range(0, 160, 41)]
    (feature,) = detect_power(tmp_path, sea_with(pieces, 2000))["features"]
    assert feature["properties"]["length_km"] == pytest.approx(
        0.03 * shapely.LineString(spine).length, rel=0.1
    )


@pytest.mark.parametrize(
    "line",
    [
        abs(ROWS - 401 - COLUMNS // 5) < 2,
        abs(COLUMNS - 300) < 1,
        abs(ROWS - 620) < 25,
        abs(COLUMNS - 0.9 * ROWS - 40) < 6,
    ],
    ids=["sloping", "one pixel", "band", "diagonal"],
)
@pytest.mark.parametrize("factor", [0.05, 0.3])
def test_a_line_across_the_whole_scene_is_not_oil(tmp_path, line, factor):
    assert not detect_power(tmp_path, sea_with([]) * np.where(line, np.float32(factor), 1))["alert"]


def test_a_slick_that_crosses_a_seam_still_alerts_and_the_report_names_the_seam(tmp_path):
    report = detect_power(tmp_path, sea_with([SLICK]) * np.where(abs(ROWS - 500) < 2, np.float32(0.1), 1))
    assert [overlap(outline, SLICK) > 0.7 for outline in outlines(report)] == [True]
    assert any("seam" in assumption for assumption in report["scene"]["assumptions"])


@pytest.mark.parametrize(
    "trail",
    [
        streak((100, 300), (900, 700), width=6),
        streak((-20, 500), (800, 500), width=8),
        shapely.Polygon([(-9, 398), (1009, 590), (1009, 612), (-9, 403)]),
    ],
    ids=["inside", "from the edge", "widening from edge to edge"],
)
def test_a_ship_s_straight_trail_alerts(tmp_path, trail):
    assert [
        overlap(outline, trail) > 0.6 for outline in outlines(detect_power(tmp_path, sea_with([trail])))
    ] == [True]


@pytest.mark.parametrize("missing", [0, np.nan])
def test_oil_that_noise_removal_left_without_data_is_dark_sea(tmp_path, missing):
    power = sea_with([SLICK], damping_db=10) - 0.007
    power[power <= 0] = missing
    report = detect_power(tmp_path, power, units=Units.POWER)
    assert [overlap(outline, SLICK) > 0.7 for outline in outlines(report)] == [True]


def test_a_mask_in_the_shape_of_a_slick_is_not_oil(tmp_path):
    power = sea_with([])
    power[shapely.contains_xy(SLICK.buffer(10), COLUMNS, ROWS)] = 0
    assert not detect_power(tmp_path, power, units=Units.POWER)["alert"]


def test_real_spills_still_alert_in_other_forms(tmp_path, sample_chips):
    chips = [chip["path"] for chip in sample_chips if chip["is_oil"]][::2]
    greys = [cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in chips if detect(path)["alert"]]
    assert len(greys) > 20
    for name, save in FORMS.items():
        alerts = [detect(save(grey, tmp_path))["alert"] for grey in greys]
        assert np.mean(alerts) > (0.6 if name in ("averaged to 200 m", "clipped at the dark end") else 0.8), (
            name
        )
