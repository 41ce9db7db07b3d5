"""Indexes a day of 8 million simulated AIS rows, and times what 30 such days add to an alert.

The day is a gzipped CSV in MarineCadastre's layout. The other 29 days are its index with earlier times.
"""

import argparse
import json
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import orjson
from isal import igzip

from slickdetect.context.ais.engine import connect
from slickdetect.context.ais.index import AisIndex

DAY = datetime(2024, 5, 17, tzinfo=UTC).timestamp()
ROWS_A_SHIP, DAYS = 500, 30


def write_day(path, rows):
    """Ships on straight courses over 20 by 20 degrees. One in a hundred is within 50 km of 40N 35W."""
    lat = "40 + spread * (hash(ship, 1) % 2000 / 1000 - 1) + sin(ship) * (second - 36000) * 3e-5"
    lon = "-35 + spread * (hash(ship, 2) % 2000 / 1000 - 1) + cos(ship) * (second - 36000) * 4e-5"
    query = f"""COPY (SELECT 300000000 + ship AS MMSI,
        strftime(make_timestamp(({DAY:.0f} + second) * 1000000), '%Y-%m-%dT%H:%M:%S') AS BaseDateTime,
        ({lat})::DECIMAL(8, 5) AS LAT, ({lon})::DECIMAL(8, 5) AS LON, '6.5' AS SOG, '272.7' AS COG,
        '270.0' AS Heading, 'SIMULATED ' || ship AS VesselName, 'IMO9000000' AS IMO, 'WXYZ123' AS CallSign,
        70 AS VesselType, 0 AS Status, '208.0' AS Length, '30.0' AS Width, '8.0' AS Draft, 70 AS Cargo,
        'A' AS TransceiverClass
        FROM (SELECT range % {rows // ROWS_A_SHIP} AS ship, range * 86400 // {rows} AS second,
            CASE WHEN ship % 100 = 0 THEN 0.45 ELSE 10 END AS spread FROM range({rows}))) TO ? (HEADER)"""
    with connect() as database:
        database.execute(query, [str(path.with_suffix(""))])
    with path.with_suffix("").open("rb") as plain, igzip.open(path, "wb", compresslevel=1) as packed:
        shutil.copyfileobj(plain, packed, 1 << 20)
    path.with_suffix("").unlink()


def index_day(folder):
    """Runs in a process of its own, so that its memory is its own."""
    started = time.perf_counter()
    [entry] = AisIndex(folder / "ais", folder / "index").update()
    usage = resource.getrusage(resource.RUSAGE_SELF)
    cost = time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    print(json.dumps([entry.positions, *cost]))


def add_earlier_days(index, entry):
    entries = list(index.entries())
    with connect() as database:
        for day in range(1, DAYS):
            earlier = replace(entry, key=f"day-{day}", hours=[hour - 24 * day for hour in entry.hours])
            moved = f"SELECT * REPLACE ((time - {86_400 * day})::UINTEGER AS time) FROM '{index.part(entry)}'"
            database.execute(f"COPY ({moved}) TO '{index.part(earlier)}' (ROW_GROUP_SIZE 32768)")
            entries.append(earlier)
    (index.folder / "catalogue.json").write_bytes(orjson.dumps(entries))


def time_context(folder):
    """The context stage of a scene with one slick, as the service's workers run it, with a steady wind."""
    from slickdetect.context.advection import Weather
    from slickdetect.context.interface import Sighting
    from slickdetect.context.kinds import with_context
    from slickdetect.detection import detect_scene
    from slickdetect.model import load_model
    from slickdetect.options import DetectionOptions
    from tests.support.ships import CULPRIT, ais_of, lane, scene_of

    case, index = lane(), AisIndex(folder / "ais", folder / "index")
    [day] = index.entries()
    ais_of(case, folder / "ais" / "lane.csv")
    index.update()
    add_earlier_days(index, day)
    report = detect_scene(scene_of(case, folder), load_model()).report
    options = DetectionOptions(ais=index.ais, ais_index=index.cache, context_wait_s=600)
    sighting, costs = Sighting(report["scene"], report["features"], options, Weather.constant(case.wind)), []
    for _ in range(11):
        wall, cpu = time.perf_counter(), time.process_time()
        region = with_context(sighting, ["sources"])[1][0]["properties"]
        costs.append((time.perf_counter() - wall, time.process_time() - cpu))
    assert region["sources"][0]["id"] == str(CULPRIT)
    wall, cpu = map(statistics.median, zip(*costs, strict=True))
    print(f"sources with {DAYS} days indexed: {wall:.3f} s, {cpu:.3f} s of CPU (target: under 0.1 s)")
    print(f"  the first time: {costs[0][1]:.3f} s of CPU. {region['sources_note']}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=8_000_000)
    parser.add_argument("--index", type=Path, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.index:
        index_day(given.index)
        return
    with tempfile.TemporaryDirectory() as name:
        (Path(name) / "ais").mkdir()
        write_day(Path(name) / "ais" / "day.csv.gz", given.rows)
        command = [sys.executable, "-m", "benchmarks.ais", "--index", name]
        rows, wall, cpu, memory_mb = json.loads(subprocess.check_output(command))
        size_mb = sum(part.stat().st_size for part in Path(name).glob("index/*/*.parquet")) / 1e6
        print(f"indexing {rows:,} rows: {wall:.1f} s, {cpu:.1f} s of CPU, {memory_mb:.0f} MB")
        print(f"  the index takes {size_mb:.0f} MB (target: 30 s and 1 GB of memory)", flush=True)
        time_context(Path(name))


if __name__ == "__main__":
    main()
