"""Turns NMEA sentences and their receivers' times into the lines of a table. pyais decodes them."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import reduce
from operator import xor

from slickdetect.context.ais.columns import Header
from slickdetect.context.ais.engine import AisFileError

HEADER = Header(0, "\t", 5, {"mmsi": 0, "time": 1, "lon": 2, "lat": 3, "name": 4}, is_danish=False)
SENTENCE = re.compile(r"!(..VD[MO],(\d),(\d),(\d?),(\w?),([0-W`-w]*),\d)\*([0-9A-Fa-f]{2})")

_TAG_BLOCK = re.compile(r"\\([^\\*]*)\*([0-9A-Fa-f]{2})\\")
_TAG_TIME = re.compile(r"(?:^|,)c:(\d+)")
_GATEHOUSE_TIME = re.compile(
    r"\$(PGHP,1,(\d{4}),(\d\d?),(\d\d?),(\d\d?),(\d\d?),(\d\d?),[^*]*)\*([0-9A-Fa-f]{2})"
)
_LOGGED_TIME = re.compile(
    r"\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z| ?[+-]\d\d:?\d\d)?"
    r"|(?<![\d.])1\d{9}(?:\d{3})?(?!\d)"
)
# By a payload's first character, its least length: positions (types 1-3, 18, 19, 27) and names (5, 24).
_LEAST_LENGTHS = {"1": 28, "2": 28, "3": 28, "B": 28, "C": 52, "K": 16, "5": 70, "H": 27}


def as_table(blocks: Iterable[str]) -> Iterator[str]:
    """Blocks of lines under HEADER. Raises AisFileError if there are positions and none has a time."""
    decoder = _Decoder()
    for block in blocks:
        yield "".join(filter(None, map(decoder.row, block.split("\n"))))
    if decoder.untimed and not decoder.timed:
        raise AisFileError(
            "it has no times: AIS sentences carry none, so record them with tag blocks, $PGHP lines or a "
            "time on each line"
        )


def _is_whole(text: str, checksum: str) -> bool:
    return reduce(xor, text.encode(), 0) == int(checksum, 16)


class _Decoder:
    def __init__(self) -> None:
        from pyais import decode
        from pyais.exceptions import AISBaseException

        self._decode, self._errors = decode, (AISBaseException, ValueError)
        self._announced: str | None = None
        self._begun: dict[tuple[str, str], tuple[str | None, list[str]]] = {}
        self.timed = self.untimed = 0

    def row(self, line: str) -> str | None:
        """A line of the table, once a message is whole. A damaged position gives an empty one."""
        if not line.strip():
            return None
        announced, self._announced = self._announced, None
        if not (sentence := SENTENCE.search(line)):
            self._announced = _gatehouse_time(line)
            return "\n" if "VDM" in line else None
        body, count, part, sequence, channel, _, checksum = sentence.groups()
        if not _is_whole(body, checksum):
            return "\n"
        time = _own_time(line[: sentence.start()], line[sentence.end() :]) or announced
        time, parts = (time, []) if part == "1" else self._begun.pop((sequence, channel), (None, []))
        if len(parts) != int(part) - 1:
            return None
        parts.append(sentence[0])
        if part != count:
            self._begun[sequence, channel] = time, parts
            return None
        return self._decoded(parts, time)

    def _decoded(self, parts: list[str], time: str | None) -> str | None:
        payload = "".join(part.split(",")[5] for part in parts)
        if payload[:1] not in _LEAST_LENGTHS:
            return None
        if len(payload) < _LEAST_LENGTHS[payload[0]]:
            return "\n"
        try:
            message = self._decode(*parts)
        except self._errors:
            return "\n"
        lon, lat, name = (getattr(message, field, "") for field in ("lon", "lat", "shipname"))
        if lon != "":
            self.timed, self.untimed = self.timed + bool(time), self.untimed + (not time)
        return f"{message.mmsi}\t{time or ''}\t{lon}\t{lat}\t{(name or '').replace(chr(34), '')}\n"


def _own_time(before: str, after: str) -> str | None:
    """From the sentence's tag block, or as a logger wrote it at either end of the line."""
    for tags, checksum in _TAG_BLOCK.findall(before):
        if (tagged := _TAG_TIME.search(tags)) and _is_whole(tags, checksum):
            return tagged[1]
    logged = _LOGGED_TIME.search(before.partition("\\")[0]) or _LOGGED_TIME.search(after)
    return logged[0] if logged else None


def _gatehouse_time(line: str) -> str | None:
    """The time that a $PGHP line gives the sentence after it."""
    if not (found := _GATEHOUSE_TIME.search(line)) or not _is_whole(found[1], found[8]):
        return None
    year, month, day, hour, minute, second = map(int, found.groups()[1:7])
    try:
        return str(int(datetime(year, month, day, hour, minute, second, tzinfo=UTC).timestamp()))
    except ValueError:
        return None
