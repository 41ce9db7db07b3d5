import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from slickdetect.context.ais.tracks import join_tracks

TIMES = np.arange(0, 3600, 60.0)
EAST = 0.006 * TIMES + 0j


def joined(times, points):
    order = np.argsort(times, kind="stable")
    return join_tracks(np.full(len(times), 244123456), times[order], points[order])


@given(st.sets(st.integers(0, 59), max_size=2), st.floats(15, 50))
def test_jumps_are_dropped(jumps, km):
    points = EAST + 1j * km * np.isin(np.arange(60), list(jumps))
    [track] = joined(TIMES, points)
    assert (len(track.times), track.is_shared, abs(track.points.imag).max()) == (60 - len(jumps), False, 0)


def test_two_ships_with_one_mmsi_are_parted():
    tracks = joined(np.r_[TIMES, TIMES + 7], np.r_[EAST, EAST + 12j])
    assert sorted((set(each.points.imag), each.is_shared) for each in tracks) == [({0}, True), ({12}, True)]


def test_a_long_silence_is_not_bridged():
    assert len(joined(np.r_[TIMES, TIMES + 5 * 3600], np.r_[EAST, EAST + 30])) == 2


def test_a_track_is_carried_on_for_minutes_but_not_for_an_hour():
    [track] = joined(TIMES, EAST)
    assert np.isclose(track.until(3700).points[-1], 0.006 * 3700)
    assert track.until(7200) is track
