"""Numbers as spreadsheets write them. One decimal mark holds for a whole table."""

import math
import re
from collections.abc import Sequence

import numpy as np

from slickdetect.common.arrays import Floats
from slickdetect.errors import TrainingError

_MISSING = {"", "?", "-", ".", "na", "n/a", "#n/a", "nan", "null", "none"}
_NUMERIC = re.compile(r"[-+]?(?=[.,]?\d)[\d.,]+(e[-+]?\d+)?%?", re.IGNORECASE)
# Typographic minus signs, and the spaces and apostrophes that group digits.
_PLAIN = str.maketrans("\u2212\u2013", "--", " \t\u00a0\u202f\u2009'\u2019")
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+(\{other}\d*)?%?") for mark, other in (",.", ".,")
}


def is_missing(cell: str) -> bool:
    """Whether the cell is empty, or holds a mark for no value."""
    return cell.translate(_PLAIN).lower() in _MISSING


def looks_numeric(cell: str) -> bool:
    """Whether the cell could be a number, whichever the decimal mark is."""
    return bool(_NUMERIC.fullmatch(cell.translate(_PLAIN)))


def decimal_mark(columns: list[Sequence[str]], delimiter: str) -> str:
    """Decided by the first number whose mark cannot be grouping thousands, such as 0,25 or 1.5."""
    if not any("," in "".join(column) for column in columns):
        return "."
    doubtful = None
    for cell in (cell.translate(_PLAIN) for column in columns for cell in column):
        marks = re.findall("[.,]", cell)
        if not marks or not looks_numeric(cell):
            continue
        last: str = marks[-1]
        if marks.count(last) > 1:
            return "," if last == "." else "."
        if not _GROUPED[last].fullmatch(cell):
            return last
        doubtful = cell
    if doubtful and delimiter != ";":
        raise TrainingError(f"{doubtful!r} could have decimals or thousands: save numbers without grouping")
    return "," if doubtful else "."


def parse_numbers(cells: Sequence[str], mark: str) -> tuple[Floats, int | None]:
    """The values, NaN where missing, and the place of the first cell that is no number, if any."""
    grouping = "," if mark == "." else "."
    values = []
    for place, cell in enumerate(cells):
        try:
            if grouping in cell:
                raise ValueError
            values.append(float(cell.replace(",", ".")))
        except ValueError:
            value = _dressed_number(cell, grouping)
            if value is None:
                return np.empty(0), place
            values.append(value)
    return np.array(values), None


def _dressed_number(cell: str, grouping: str) -> float | None:
    if is_missing(cell):
        return math.nan
    plain = cell.translate(_PLAIN)
    if grouping in plain and not _GROUPED[grouping].fullmatch(plain):
        return None
    try:
        value = float(plain.replace(grouping, "").replace(",", ".").removesuffix("%"))
    except ValueError:
        return None
    return value / 100 if plain.endswith("%") else value
