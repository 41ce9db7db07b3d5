"""Reads product metadata. Entities are never expanded, so a file cannot pull in another."""

import re
from datetime import UTC, datetime
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from slickdetect.common import limits
from slickdetect.common.arrays import Floats
from slickdetect.errors import SceneError

_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")


def parse_xml(data: bytes, name: str) -> Element:
    """Raises SceneError, which calls the file `name`."""
    # No product declares entities. Refusing them lets the fast C parser do the work.
    if b"<!ENTITY" in data or b"\0" in data:
        raise SceneError(f"{name} is damaged: it holds XML entities or zero bytes")
    try:
        return ElementTree.fromstring(data)
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise SceneError(f"{name} is cut off or damaged: {error}") from error


def read_sidecar(path: Path) -> bytes:
    """Raises SceneError for a file too large to be one."""
    if path.stat().st_size > limits.MAX_XML_BYTES:
        raise SceneError(f"{path.name} is too large for a sidecar")
    return path.read_bytes()


def text(element: Element, path: str) -> str:
    """The text of an element that must be there."""
    value = (element.findtext(path) or "").strip()
    if not value:
        raise SceneError(f"the product's metadata lacks {re.split('[/}]', path)[-1]}")
    return value


def numbers(element: Element, path: str) -> Floats:
    """A list of numbers, which may be empty."""
    return np.array(element.findtext(path, "").split(), np.float64)


def esa_time(stated: str) -> datetime:
    """As in 08-AUG-1996 20:59:06.192688. strptime would read the month by the locale."""
    day, month, year, clock = re.split("[- ]", stated.strip())
    return utc(f"{year}-{_MONTHS.index(month.upper()) + 1:02}-{day}T{clock}")


def utc(iso_time: str) -> datetime:
    """A time without a zone is taken for UTC."""
    time = datetime.fromisoformat(iso_time)
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
