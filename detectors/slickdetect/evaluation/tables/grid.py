"""From a delimited text file to columns of cells, with the header if there is one."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from slickdetect.common.delimited import Row, filled, lines_of, read_rows, split_rows
from slickdetect.errors import TrainingError, UsageError
from slickdetect.evaluation.tables.numbers import is_missing, looks_numeric

_MAX_FILE_MB = 256
_DELIMITERS = "\t;|, "  # in order of preference: a table split by semicolons may well hold commas
_SAMPLE_ROWS = 200


@dataclass(frozen=True)
class Grid:
    names: list[str]  # empty where there is none
    columns: list[Sequence[str]]
    has_row_index: bool  # as data frames save it: a first column of whole numbers, with no name
    lines: list[int]
    delimiter: str
    notes: list[str]

    def title(self, column: int) -> str:
        return f"column {column + 1}" + (f" ({self.names[column]!r:.40})" if self.names[column] else "")

    def find(self, wanted: str) -> int:
        """The column with this name, or this number counted from 1."""
        wanted = wanted.strip()
        found = {i for i, name in enumerate(self.names) if name and name == wanted}
        found = found or {i for i, name in enumerate(self.names) if name and name.lower() == wanted.lower()}
        if re.fullmatch(r"[0-9]{1,9}", wanted) and 1 <= int(wanted) <= len(self.columns):
            found.add(int(wanted) - 1)
        if len(found) > 1:
            raise UsageError(
                f"{wanted!r} could mean {' or '.join(map(self.title, sorted(found)))}: rename one"
            )
        if not found:
            known = f"are {', '.join(self.names):.200}" if any(self.names) else "have no names"
            raise UsageError(
                f"there is no column {wanted!r}: the table's {len(self.columns)} columns {known}"
            )
        return found.pop()


def read_grid(path: Path) -> Grid:
    """Works out the delimiter, any title and the header. Raises TrainingError."""
    lines = _read_lines(path)
    delimiter = max(_DELIMITERS, key=lambda candidate: _fitness(lines, candidate))
    if not (rows := read_rows(lines, delimiter, TrainingError)):
        raise TrainingError("it is empty")
    widths = Counter(len(cells) for _, cells in rows)
    width = max(widths, key=lambda each: (widths[each], each))
    if width < 2:
        raise TrainingError("it has one column: separate the cells by commas, semicolons or tabs")

    start = next((i for i, (_, cells) in enumerate(rows) if not _is_title(cells, width)), 0)
    notes = [f"Skipped the title above line {rows[start][0]}."] if start else []
    rows, header = rows[start:], [""] * width
    numbered, starts_unnamed = _numbers_the_columns(rows), False
    if numbered or _is_header(rows):
        first = rows[0][1]
        header = [cell.strip() for cell in first]
        starts_unnamed = header[0] in ("", "Unnamed: 0")
        if numbered:
            header = ["" if name.isdigit() else name for name in header]
            notes.append(f"Line {rows[0][0]} only numbers the columns. Options count them from 1.")
        if len(first) == width - 1:
            raise TrainingError(f"the header on line {rows[0][0]} names {width - 1} of {width} columns")
        header = _fitted((rows[0][0], header), width)
        rows = [row for row in rows if row[1] != first]  # joined files repeat it
    if not rows:
        raise TrainingError("it has a header and no rows")
    columns: list[Sequence[str]] = list(zip(*(_fitted(row, width) for row in rows), strict=True))
    while not header[-1] and not any(map(str.strip, columns[-1])):
        header, columns = header[:-1], columns[:-1]
    has_row_index = starts_unnamed and all(map(str.isdigit, columns[0]))
    return Grid(header, columns, has_row_index, [line for line, _ in rows], delimiter, notes)


def _read_lines(path: Path) -> list[str]:
    too_large = TrainingError(f"it is larger than {_MAX_FILE_MB} MB")
    try:
        if path.stat().st_size > _MAX_FILE_MB << 20:
            raise too_large
        with path.open(encoding="utf-8-sig", errors="backslashreplace") as file:
            text = file.read(_MAX_FILE_MB << 20)
            if file.read(1):  # a pipe has no size
                raise too_large
    except OSError as error:
        raise TrainingError(str(error.strerror)) from None
    if "\0" in text:
        raise TrainingError("it is not plain text: save it as CSV in UTF-8")
    return lines_of(text)


def _fitness(lines: list[str], delimiter: str) -> tuple[bool, bool]:
    """Whether most of the first rows are split with a number in a cell of its own, and split at all."""
    try:
        rows = [cells for _, cells in split_rows(lines[:_SAMPLE_ROWS], delimiter)]
    except csv.Error:
        return False, False
    split = [cells for cells in rows if len(cells) > 1]
    return 2 * sum(any(map(looks_numeric, cells)) for cells in split) >= len(rows), 2 * len(split) >= len(
        rows
    )


def _is_title(cells: list[str], width: int) -> bool:
    if looks_numeric(cells[0]):
        return False
    return filled(cells) < 2 or (2 * filled(cells) < width and not any(map(looks_numeric, cells[2:])))


def _numbers_the_columns(rows: list[Row]) -> bool:
    """Whether the first row is the 0, 1, 2... that data frames write, perhaps with a name for the label."""
    *numbers, last = [cell.strip() for cell in rows[0][1] if cell.strip()]
    counts_up = any(numbers == [str(start + i) for i in range(len(numbers))] for start in (0, 1))
    return len(numbers) > 2 and counts_up and all(cells[-1].strip() != last for _, cells in rows[1:])


def _is_header(rows: list[Row]) -> bool:
    """Whether the first row has words above most of the columns that hold numbers."""
    first, below = rows[0][1], [cells for _, cells in rows[1:_SAMPLE_ROWS]]
    tops = [
        cell
        for column, cell in enumerate(first)
        if not is_missing(cell)
        and (not below or any(looks_numeric("".join(r[column : column + 1])) for r in below))
    ]
    return 2 * sum(not looks_numeric(cell) for cell in tops) > len(tops)


def _fitted(row: Row, width: int) -> list[str]:
    line, cells = row
    if len(cells) < width or filled(cells[width:]):
        raise TrainingError(f"line {line} has {len(cells)} cells and most lines have {width}")
    return cells if len(cells) == width else cells[:width]
