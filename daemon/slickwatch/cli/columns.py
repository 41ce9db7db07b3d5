"""Tables for the terminal."""

from slickdetect.common.text import printable


def aligned(rows: list[list[str]]) -> str:
    """Names on the left, figures on the right."""
    rows = [[printable(cell) for cell in row] for row in rows]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = ("  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows)
    return "\n".join(line.rstrip() for line in lines)
