"""Rows of cells from delimited text. Evaluation tables and label imports share this."""

import csv
from collections.abc import Iterator

Row = tuple[int, list[str]]  # line number, cells


def lines_of(text: str) -> list[str]:
    """Each ends in a line feed, whatever the file's own line ends are."""
    return [line + "\n" for line in text.replace("\r\n", "\n").replace("\r", "\n").split("\n")]


def split_rows(lines: list[str], delimiter: str) -> Iterator[Row]:
    """Without blank rows and comments. Raises csv.Error."""
    source = (line.strip() + "\n" for line in lines) if delimiter == " " else lines
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        if any(map(str.strip, cells)) and not (cells[0].startswith("#") and filled(cells) == 1):
            yield reader.line_num, cells


def read_rows(lines: list[str], delimiter: str, error: type[Exception]) -> list[Row]:
    """All of `split_rows` for a whole file. Raises `error` if a quotation mark is left open."""
    try:
        rows = list(split_rows(lines, delimiter))
    except csv.Error as cause:
        raise error(f"a quotation mark is never closed ({cause})") from None
    if rows and rows[-1][0] == len(lines) and rows[-1][1][-1].endswith("\n"):
        where = f" after line {rows[-2][0]}" if rows[1:] else ""
        raise error(f"a quotation mark{where} is never closed")
    return rows


def filled(cells: list[str]) -> int:
    """How many cells are not blank."""
    return sum(bool(cell.strip()) for cell in cells)
