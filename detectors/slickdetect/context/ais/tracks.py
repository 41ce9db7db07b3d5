"""Joins positions into tracks that a ship could have sailed."""

from dataclasses import dataclass, replace

import numpy as np

from slickdetect.common.arrays import Array

_FASTEST_KM_S = 0.026  # 50 knots
# Receivers' clocks differ, and positions from satellites are rounded.
_SLACK_KM = 0.4
# Across a longer silence nobody knows where the ship went.
LONGEST_GAP_S = 3 * 3600
_MOST_SHIPS_AN_MMSI = 20
_DEAD_RECKONING_S = 600


@dataclass(frozen=True)
class Track:
    mmsi: int
    times: Array  # seconds, rising
    points: Array  # east + 1j * north, in km
    is_shared: bool  # another ship nearby sends the same MMSI

    @property
    def is_identified(self) -> bool:
        """Whether its MMSI is one that a country gives to a ship or to a ship's boat."""
        return 201_000_000 <= self.mmsi <= 775_999_999 or 982_010_000 <= self.mmsi <= 987_759_999

    def at(self, times: Array) -> Array:
        """On straight lines between its positions."""
        return np.asarray(np.interp(times, self.times, self.points))

    def silences(self, times: Array) -> Array:
        """The seconds between the positions on either side of each time."""
        after = np.searchsorted(self.times, times).clip(0, len(self.times) - 1)
        return np.asarray(self.times[after] - self.times[np.maximum(after - 1, 0)])

    def until(self, time: float) -> "Track":
        """If it stops just short of `time`, as a live feed does, it is carried on at its last speed."""
        last = self.times[-1]
        if not 0 < time - last <= _DEAD_RECKONING_S:
            return self
        earlier = max(last - _DEAD_RECKONING_S / 2, self.times[0])
        velocity = (self.points[-1] - self.at(np.array(earlier))) / max(last - earlier, 1)
        reckoned = self.points[-1] + velocity * (time - last)
        return replace(self, times=np.append(self.times, time), points=np.append(self.points, reckoned))


def join_tracks(mmsi: Array, times: Array, points: Array) -> list[Track]:
    """From positions in order of MMSI and time. Jumps are dropped, and ships with one MMSI are parted."""
    tracks = []
    starts = np.flatnonzero(np.diff(mmsi, prepend=-1)).tolist()
    for start, stop in zip(starts, [*starts[1:], len(mmsi)], strict=False):
        own_times, own_points = times[start:stop], points[start:stop]
        ships = _ships(own_times, own_points)
        for ship in ships:
            for leg in np.split(ship, 1 + np.flatnonzero(np.diff(own_times[ship]) > LONGEST_GAP_S)):
                tracks.append(Track(int(mmsi[start]), own_times[leg], own_points[leg], len(ships) > 1))
    return tracks


def _ships(times: Array, points: Array) -> list[Array]:
    """The indices of each ship's positions."""
    steps = abs(np.diff(points))
    if (steps <= _SLACK_KM + _FASTEST_KM_S * np.diff(times)).all():
        return [np.arange(len(times))]
    seconds, places = times.tolist(), points.tolist()
    ships: list[list[int]] = []
    for index, (second, place) in enumerate(zip(seconds, places, strict=True)):
        reachable = [
            (len(ship) < 3, distance, number)
            for number, ship in enumerate(
                ships[-_MOST_SHIPS_AN_MMSI:], max(len(ships) - _MOST_SHIPS_AN_MMSI, 0)
            )
            if (distance := abs(place - places[ship[-1]]))
            <= _SLACK_KM + _FASTEST_KM_S * (second - seconds[ship[-1]])
        ]
        if reachable:
            ships.append(ships.pop(min(reachable)[2]))
            ships[-1].append(index)
        else:
            ships.append([index])
    longest = max(map(len, ships))
    return [np.array(ship) for ship in ships if len(ship) >= min(longest, max(3, longest // 10))]
