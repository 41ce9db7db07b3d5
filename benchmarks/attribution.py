"""How often the right ship is named, from pixels, for simulated discharges along real tracks.

TRACKS is a CSV, plain or gzipped, with the columns MMSI, BaseDateTime, LAT and LON. The constants were
chosen on the ships with an odd MMSI and on the first of those with an even one, which are left out.
"""

import argparse
import cmath
import csv
import gzip
import os
import tempfile
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely

from benchmarks.discharges import Ship, discharge, local_projection, scene_name, write_ais, write_discharge
from slickdetect.context.advection import Weather
from slickdetect.context.interface import Sighting
from slickdetect.context.kinds import with_context
from slickdetect.detection import detect_scene
from slickdetect.model import load_model
from slickdetect.options import DetectionOptions

WEATHERS = ("true wind", "no weather", "wind 2 m/s and 30 degrees wrong")
_EVEN_SHIPS_TUNED_ON = 95
# The tracks may be on a river or a lake.
OPTIONS = DetectionOptions(land="none", context_wait_s=600)


def read_ships(path, parity):
    """Each ship that sailed far enough, with the projection of its track."""
    rows = defaultdict(list)
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as file:
        for row in csv.DictReader(file):
            if int(row["MMSI"]) % 2 == parity and 201_000_000 <= int(row["MMSI"]) < 776_000_000:
                rows[int(row["MMSI"])].append((row["BaseDateTime"], row["LON"], row["LAT"]))
    for mmsi, positions in rows.items():
        stamps, lons, lats = np.array(sorted(positions)).T
        times, lons, lats = (
            stamps.astype("datetime64[s]").astype(float),
            lons.astype(float),
            lats.astype(float),
        )
        if np.ptp(times) > 4 * 3600 and np.ptp(lons) + np.ptp(lats) > 0.2:
            projection = local_projection(np.median(lons), np.median(lats))
            east, north = projection(lons, lats)
            yield Ship(mmsi, times, east + 1j * north), projection


def detections(ships, skipped, trials, meander_m, folder):
    """A discharge of one ship after another, with its scene's report and the region on the slick, if any."""
    random, model = np.random.default_rng(0), load_model()
    for index in random.permutation(len(ships))[skipped:]:
        case = next(filter(None, (discharge(*ships[index], random, meander_m) for _ in range(10))), None)
        if case is None:
            continue
        scene = write_discharge(folder / scene_name(case.time), case, random)
        report = detect_scene(scene, model, OPTIONS).report
        scene.unlink()
        spine = shapely.linestrings(*case.projection(case.spine.real, case.spine.imag, inverse=True))
        regions = report["features"] + report["possible_regions"]
        found = [each for each in regions if shapely.geometry.shape(each["geometry"]).intersects(spine)]
        yield case, report["scene"], max(found, key=lambda each: each["properties"]["area_km2"], default=None)
        if (trials := trials - 1) == 0:
            return


def attribute(case, scene, region, folder, random):
    """What happened under each weather, with the culprit's AIS and without."""
    speed, turn = abs(case.wind) + random.choice([-2, 2]), np.radians(random.choice([-30, 30]))
    wrong = cmath.rect(speed, cmath.phase(case.wind) + turn)
    weathers = dict(zip(WEATHERS, map(Weather.constant, (case.wind, None, wrong)), strict=True))
    culprit = str(case.culprit.mmsi)
    for is_heard, ships in ((True, [case.culprit, *case.others]), (False, case.others)):
        ais = write_ais(folder / f"{culprit}-{is_heard}.csv", ships, case.projection)
        for name, weather in weathers.items():
            sighting = Sighting(scene, [region], replace(OPTIONS, ais=ais), weather)
            about, [described] = with_context(sighting, ["sources"])
            assert about["context"]["ais"]["state"] != "failed", about["context"]
            sources = described["properties"]["sources"]
            named = next(
                (each["id"] for each in sources if each["likely"] and each["kind"] == "vessel"), None
            )
            if is_heard:
                yield name, "first", bool(sources) and sources[0]["id"] == culprit
                yield name, "likely", named == culprit
                yield name, "wrong", named not in (None, culprit)
            else:
                yield name, "blamed", named is not None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tracks", type=Path, metavar="TRACKS")
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--ships", choices=["untouched", "even", "odd"], default="untouched")
    parser.add_argument(
        "--meander", type=float, default=0, help="metres that eddies move oil in its first hour"
    )
    given = parser.parse_args()
    ships, random = list(read_ships(given.tracks, int(given.ships == "odd"))), np.random.default_rng(1)
    skipped = _EVEN_SHIPS_TUNED_ON if given.ships == "untouched" else 0
    counts, trials, missed = Counter(), 0, 0
    with tempfile.TemporaryDirectory() as name:
        os.environ["XDG_CACHE_HOME"] = name
        for case, scene, region in detections(ships, skipped, given.trials, given.meander, Path(name)):
            trials, missed = trials + 1, missed + (region is None)
            for weather, event, happened in (
                attribute(case, scene, region, Path(name), random) if region else ()
            ):
                counts[weather, event] += happened
    found = trials - missed
    print(f"{trials} discharges, each of another ship; the detector found {found}, which are counted")
    print(f"{'':32}{'culprit first':>15}{'and likely':>15}{'another likely':>15}{'if it is unheard':>20}")
    for weather in WEATHERS:
        cells = [
            f"{counts[weather, e]} ({counts[weather, e] / found:.0%})"
            for e in ("first", "likely", "wrong", "blamed")
        ]
        print(f"{weather:32}{cells[0]:>15}{cells[1]:>15}{cells[2]:>15}{cells[3]:>20}")
    print(f"{'target, with the true wind':32}{'95%':>15}{'80%':>15}{'':15}{'10% at most':>20}")


if __name__ == "__main__":
    main()
