"""Searches the index for the positions in a span of time and a box."""

import glob
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.context.ais.engine import connect

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Box = tuple[float, float, float, float]  # west, south, east and north; west or east may lie past 180 degrees

# One position of a ship in this time is plenty. Ships that share an MMSI are kept apart by their places.
_THINNING_S = 30


@dataclass(frozen=True)
class Positions:
    """In order of MMSI and time, without repeats. Times are Unix seconds."""

    mmsi: Array
    time: Array
    lon: Array
    lat: Array
    names: dict[int, str]


@cache
def searcher() -> "DuckDBPyConnection":
    """This process's connection. A worker opens it before its first scene."""
    return connect()


def positions_in(
    parts: Sequence[Path], start_s: float, end_s: float, box: Box, most: int | None = None
) -> Positions:
    """Raises OSError if a part cannot be read."""
    if not parts:
        return Positions(np.empty(0, int), np.empty(0), np.empty(0), np.empty(0), {})
    import duckdb

    west, south, east, north = map(float, box)
    spans = [
        (west + turn, east + turn) for turn in (-360, 0, 360) if west + turn < 180 and east + turn > -180
    ]
    found = " UNION ALL ".join(
        f"""SELECT * FROM read_parquet($parts, hive_partitioning = false)
            WHERE time BETWEEN {max(int(start_s), 0)} AND {max(int(end_s), 0)}
            AND lat BETWEEN {south}::FLOAT AND {north}::FLOAT
            AND lon BETWEEN {low}::FLOAT AND {high}::FLOAT"""
        for low, high in spans
    )
    try:
        with searcher().cursor() as cursor:
            names = {"parts": [glob.escape(str(part)) for part in parts]}
            cursor.execute(f"CREATE TEMP TABLE found AS {found} LIMIT {most or 'ALL'}", names)
            columns = cursor.execute("SELECT mmsi, time, lon, lat FROM found").fetchnumpy()
            named = cursor.execute("SELECT mmsi, max(name) FROM found WHERE name != '' GROUP BY 1").fetchall()
    except duckdb.Error as error:
        raise OSError(str(error).partition("\n")[0]) from None
    mmsi, time, lon, lat = (np.asarray(columns[name], float) for name in ("mmsi", "time", "lon", "lat"))
    order = np.lexsort((lat, lon, time, mmsi))
    keys = np.column_stack([mmsi, time // _THINNING_S, lon // 0.02, lat // 0.02])[order]
    kept = order[np.diff(keys, axis=0, prepend=np.nan).any(axis=1)]
    return Positions(mmsi[kept].astype(int), time[kept], lon[kept], lat[kept], dict(named))
