"""Finds the header of a table of AIS positions, and which of its columns hold what."""

import csv
import re
from dataclasses import dataclass

from slickdetect.context.ais.engine import AisFileError

# Headings without case, spaces, signs or units. An earlier spelling wins over a later one.
_SPELLINGS = {
    "mmsi": "mmsi mmsinumber mmsino sourcemmsi shipmmsi vesselmmsi ssvid userid",
    "time": "basedatetime datetime datetimeutc timestamputc positiontimestamp dtposutc msgtime timestamp "
    "timeutc utctime utc time tstamp ts epoch unixtime received t",
    "date": "date dateutc day",
    "lat": "lat latitude latdd y",
    "lon": "lon longitude long lng londd x",
    "name": "vesselname shipname name vessel ship",
}
_NEEDED = {"mmsi": "MMSI", "time": "time", "lat": "latitude", "lon": "longitude"}
_DELIMITERS = ",;\t|"
_LOCAL_TIME = re.compile(
    r"local|\b(?:[ECMP][SD]?T|[CEW]ES?T|BST)\b|(?:UTC|GMT) ?[+-] ?0*[1-9]", re.IGNORECASE
)


@dataclass(frozen=True)
class Header:
    line: int  # from 0
    delimiter: str
    width: int
    columns: dict[str, int]
    is_danish: bool


def find_header(lines: list[str]) -> Header:
    """The first of these lines that names the needed columns. Raises AisFileError, naming what is missing."""
    nearest: dict[str, int] = {}
    for number, line in enumerate(lines):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), [])
            headings = [re.sub(r"\(.*\)|\[.*\]|[^a-z]", "", cell.lower()) for cell in cells]
            columns = _columns(headings)
            if _NEEDED.keys() <= columns.keys():
                if _LOCAL_TIME.search(heading := cells[columns["time"]]):
                    raise AisFileError(f"its column {heading!r} is in local time; give the times in UTC")
                return Header(number, delimiter, len(cells), columns, "typeofmobile" in headings)
            nearest = max(nearest, columns, key=len)
    if len(nearest) < 2:
        raise AisFileError(
            "it is neither NMEA nor a table with columns for MMSI, time, latitude and longitude"
        )
    missing = [words for column, words in _NEEDED.items() if column not in nearest]
    if missing == ["time"]:
        raise AisFileError("it has no times: no column is headed Timestamp, BaseDateTime or Time")
    raise AisFileError(f"it has no column for {' or '.join(missing)}")


def _columns(headings: list[str]) -> dict[str, int]:
    columns = {}
    for column, spellings in _SPELLINGS.items():
        if found := next((each for each in spellings.split() if each in headings), None):
            columns[column] = headings.index(found)
    if "time" not in columns and "date" in columns:
        columns["time"] = columns.pop("date")
    return columns
