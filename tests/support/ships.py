"""A simulated discharge in the open Atlantic, with the AIS of the ship that made it and of its neighbours."""

from dataclasses import replace
from datetime import UTC, datetime

import numpy as np

from benchmarks.discharges import Discharge, Ship, local_projection, scene_name, write_ais, write_discharge

CULPRIT, NEIGHBOUR = 244_123_456, 211_000_777
NOON = datetime(2024, 5, 17, 12, tzinfo=UTC).timestamp()


def lane(wind=6j, lon=-35.0, time=NOON, freshest_s=600):
    """The culprit sails east on a gentle curve. One neighbour follows 1.5 km north, 40 minutes earlier."""
    seconds = np.arange(-4 * 3600, 3600, 60.0)
    culprit = Ship(CULPRIT, time + seconds, 4 * seconds + 1j * 900 * np.sin(seconds / 1500))
    ages = freshest_s + np.linspace(0, 3000, 100)
    spine = culprit.at(time - ages) + 0.03 * wind * ages
    neighbour = replace(culprit, mmsi=NEIGHBOUR, times=culprit.times - 2400, points=culprit.points + 1500j)
    widths = 250 + 350 * np.sqrt(ages / 3600)
    return Discharge(local_projection(lon, 40), time, culprit, [neighbour], wind, spine, widths)


def scene_of(case, folder):
    return write_discharge(folder / scene_name(case.time), case, np.random.default_rng(0))


def ais_of(case, path, ships=None):
    path.parent.mkdir(exist_ok=True)
    return write_ais(path, [case.culprit, *case.others] if ships is None else ships, case.projection)


def lonlat(case, point):
    return list(case.projection(point.real, point.imag, inverse=True))
