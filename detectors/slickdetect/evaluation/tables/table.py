"""Gives a table's columns their roles: label, batch, features."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from slickdetect.common.arrays import Flags, Floats
from slickdetect.errors import TrainingError, UsageError
from slickdetect.evaluation.tables.grid import Grid, read_grid
from slickdetect.evaluation.tables.labels import read_labels
from slickdetect.evaluation.tables.numbers import decimal_mark, looks_numeric, parse_numbers


@dataclass(frozen=True, kw_only=True)
class Roles:
    """Columns by name, or by number from 1. The label defaults to the last; the rest are features."""

    label: str | None = None
    positive: str | None = None
    batch: str | None = None
    batch_restart: str | None = None  # a batch starts where this column fails to rise; it stays a feature
    drop: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Table:
    X: Floats  # NaN for an empty cell
    positive: Flags
    batches: NDArray[Any] | None
    feature_names: list[str]
    notes: list[str]  # what was skipped or assumed, for the user


def read_table(path: Path, roles: Roles) -> Table:
    """The labelled rows of a delimited file. Raises TrainingError or UsageError."""
    if roles.batch is not None and roles.batch_restart is not None:
        raise UsageError("give --batch or --batch-restart, not both")
    try:
        return _table(read_grid(path), roles)
    except TrainingError as error:
        raise TrainingError(f"cannot use the table {path}: {error}") from None


def _table(grid: Grid, roles: Roles) -> Table:
    label = len(grid.columns) - 1 if roles.label is None else grid.find(roles.label)
    batch, restart = (
        None if name is None else grid.find(name) for name in (roles.batch, roles.batch_restart)
    )
    dropped = {grid.find(name) for given in roles.drop for name in _listed(given, grid)}
    if label in {batch, restart, *dropped}:
        raise UsageError(f"{grid.title(label)} is the label, and has another use too: name one with --label")
    labels = read_labels(grid.columns[label], grid.lines, grid.title(label), roles.positive)
    rows = [row for row, meaning in enumerate(labels) if meaning is not None]

    notes, features = list(grid.notes), []
    for column in sorted(set(range(len(grid.columns))) - {label, batch, *dropped}):
        if column == 0 and grid.has_row_index:  # it would leak the order of the rows
            notes.append("Left out column 1, which has no name and only numbers the rows.")
        elif any(map(str.strip, grid.columns[column])):
            features.append(column)
    if not features:
        raise UsageError("no column is left to be a feature")
    mark = decimal_mark([grid.columns[column] for column in features], grid.delimiter)
    X = np.column_stack([_numbers(grid, column, rows, mark) for column in features])

    if skipped := len(labels) - len(rows):
        notes.append(
            f"Rows skipped for want of a label: {skipped:,}, from line {grid.lines[labels.index(None)]}."
        )
    if gaps := np.count_nonzero(~np.isfinite(X)):
        notes.append(f"Cells with no value: {gaps:,}. Each takes its column's median in the training rows.")
    if restart in features:
        notes.append(
            f"The batches come from {grid.title(restart)}, which is also a feature unless you --drop it."
        )
    return Table(
        X=X,
        positive=np.array([labels[row] for row in rows], bool),
        batches=_batches(grid, rows, batch, restart, mark),
        feature_names=[grid.names[column] or f"column {column + 1}" for column in features],
        notes=notes,
    )


def _listed(given: str, grid: Grid) -> list[str]:
    return [given] if given in grid.names else given.split(",")


def _numbers(grid: Grid, column: int, rows: list[int], mark: str) -> Floats:
    cells = grid.columns[column]
    values, bad = parse_numbers(cells if len(rows) == len(cells) else [cells[row] for row in rows], mark)
    if bad is None:
        return values
    cell = cells[rows[bad]]
    fix = (
        "correct it"
        if any(map(looks_numeric, cells)) or looks_numeric(cell.strip("()-"))
        else "name that column with --batch or --drop"
    )
    if looks_numeric(cell):
        fix = f"other numbers have {mark!r} as their decimal mark"
    raise TrainingError(
        f"{cell!r:.40} on line {grid.lines[rows[bad]]}, {grid.title(column)}, is not a number: {fix}"
    )


def _batches(
    grid: Grid, rows: list[int], batch: int | None, restart: int | None, mark: str
) -> NDArray[Any] | None:
    if batch is not None:
        # "North" and "north" are one batch, or it would train on what it is tested on.
        spellings: dict[str, str] = {}
        typed = (" ".join(grid.columns[batch][row].split()) for row in rows)
        names = np.array([spellings.setdefault(name.casefold(), name) for name in typed])
        _refuse_gaps(grid, batch, rows, names == "")
        return names.astype(np.int64) if all(re.fullmatch("[0-9]{1,9}", name) for name in names) else names
    if restart is None:
        return None
    # A row without a label still marks where a batch starts.
    labelled = set(rows)
    counted = [
        row for row, cell in enumerate(grid.columns[restart]) if row in labelled or looks_numeric(cell)
    ]
    serials = _numbers(grid, restart, counted, mark)
    _refuse_gaps(grid, restart, counted, ~np.isfinite(serials))
    return np.cumsum(np.diff(serials, prepend=np.inf) <= 0)[np.searchsorted(counted, rows)]


def _refuse_gaps(grid: Grid, column: int, rows: list[int], empty: Flags) -> None:
    if empty.any():
        line = grid.lines[rows[empty.argmax()]]
        raise TrainingError(f"line {line} has no batch: fill in {grid.title(column)}")
