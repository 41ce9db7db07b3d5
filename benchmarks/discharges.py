"""Simulated discharges along given tracks: the radar scene, and the AIS of a crowded lane around it."""

from dataclasses import dataclass
from datetime import UTC, datetime

import cv2
import numpy as np
from pyproj import Proj
from rasterio.transform import from_origin

from slickdetect.simulation import darken, sea_db, speckled, write_power

PIXEL_M = 60.0
_MARGIN_M = 6000
_WINDAGE = 0.03


@dataclass(frozen=True)
class Ship:
    mmsi: int
    times: np.ndarray  # Unix seconds
    points: np.ndarray  # east + 1j * north, in metres

    def at(self, times):
        return np.interp(times, self.times, self.points)


@dataclass(frozen=True)
class Discharge:
    projection: Proj
    time: float
    culprit: Ship
    others: list[Ship]
    wind: complex
    spine: np.ndarray  # the oil now, freshest first
    widths_m: np.ndarray


def local_projection(lon, lat):
    return Proj(proj="tmerc", lon_0=lon, lat_0=lat, ellps="WGS84")


def _any_way(random):
    return np.exp(2j * np.pi * random.random())


def discharge(culprit, projection, random, meander_m=0.0):
    """Oil of up to three hours' age, and six more ships 0.4 to 3 km aside and up to two hours apart.

    It drifts with 3% of a wind of 4 to 10 m/s, and with a current of up to 0.08 m/s that no file gives.
    Half of the discharges still go on. None if the ship was not under way at the time drawn.
    """
    time = float(int(random.uniform(culprit.times[0] + 3 * 3600, culprit.times[-1])))
    lasted = random.uniform(1800, 5400)
    freshest = random.uniform(0, 3 * 3600 - lasted) * (random.random() < 0.5)
    ages = freshest + np.linspace(0, lasted, 120)
    sailed = culprit.at(time - ages)
    heard = culprit.times[(culprit.times > time - 3 * 3600) & (culprit.times < time)]
    if not 6000 < abs(sailed[-1] - sailed[0]) < 30_000 or len(heard) < 20:
        return None
    wind, current = random.uniform(4, 10) * _any_way(random), random.uniform(0, 0.08) * _any_way(random)
    aside = 1j * (sailed[-1] - sailed[0]) / abs(sailed[-1] - sailed[0])
    waves = np.sin(ages[:, None] / random.uniform(200, 900, 3) + random.uniform(0, 7, 3)).sum(axis=1) / 1.22
    spine = sailed + (_WINDAGE * wind + current) * ages + aside * meander_m * np.sqrt(ages / 3600) * waves
    others = [
        Ship(
            211_000_001 + number,
            culprit.times + round(random.uniform(-7200, 7200)),
            culprit.points + aside * random.choice([-1, 1]) * random.uniform(400, 3000),
        )
        for number in range(6)
    ]
    widths = random.uniform(150, 250) + random.uniform(150, 300) * np.sqrt(ages / 3600)
    return Discharge(projection, time, culprit, others, wind, spine, widths)


def write_discharge(path, case, random):
    """A GeoTIFF with the slick, and with each ship's echo up to 400 m north or south of where it is."""
    spine = case.spine
    west, north = spine.real.min() - _MARGIN_M, spine.imag.max() + _MARGIN_M
    shape = tuple(int((np.ptp(axis) + 2 * _MARGIN_M) / PIXEL_M) for axis in (spine.imag, spine.real))

    def pixels(points):
        return np.column_stack([points.real - west, north - points.imag]) / PIXEL_M

    decibels = sea_db(shape, PIXEL_M, random)
    heading = np.gradient(spine)
    aside = 1j * heading / np.maximum(abs(heading), 1e-9) * case.widths_m / 2
    darken(decibels, pixels(np.r_[spine + aside, (spine - aside)[::-1]]), random.uniform(5, 8), blur_px=0.7)
    for ship in (case.culprit, *case.others):
        if ship.times[0] <= case.time <= ship.times[-1]:
            [(column, row)] = pixels(np.array([ship.at(case.time) + 1j * random.uniform(-400, 400)]))
            cv2.circle(decibels, (int(column), int(row)), 1, 5.0, cv2.FILLED)
    place = {"crs": case.projection.crs.to_wkt(), "transform": from_origin(west, north, PIXEL_M, PIXEL_M)}
    write_power(path, speckled(decibels, random), PIXEL_M, **place)
    return path


def scene_name(time):
    return f"simulated_{datetime.fromtimestamp(time, UTC):%Y%m%dT%H%M%S}.tif"


def write_ais(path, ships, projection):
    """As MarineCadastre's CSV, with made-up names."""
    lines = ["MMSI,BaseDateTime,LAT,LON,VesselName"]
    for ship in ships:
        lons, lats = projection(ship.points.real, ship.points.imag, inverse=True)
        stamps = ship.times.astype("datetime64[s]").astype(str)
        lines += [
            f"{ship.mmsi},{stamp},{lat:.5f},{lon:.5f},SIMULATED {ship.mmsi % 1000}"
            for stamp, lat, lon in zip(stamps, lats, lons, strict=True)
        ]
    path.write_text("\n".join(lines) + "\n")
    return path
