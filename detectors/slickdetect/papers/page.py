"""The web page that shows a paper's experiments, reproduced."""

from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from pathlib import Path

import orjson
from matplotlib.figure import Figure

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
h2 { font-size: 1.1rem; margin-top: 2rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .7rem; text-align: right; border-bottom: 1px solid #ddd }
th:first-child, td:first-child { text-align: left }
img { max-width: 100%; max-height: 26rem }
"""


@dataclass(frozen=True)
class TextTable:
    title: str
    rows: list[list[str]]  # the first is the heading


def write_page(
    folder: Path,
    title: str,
    method: str,
    tables: Iterable[TextTable],
    figures: Iterable[tuple[int, Figure, str]],
    results: object,
) -> Path:
    """Writes the page, its figures (number, drawing, remark) and `results` as JSON. Returns the page."""
    parts = [
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{escape(title)}</title>',
        f"<style>{_STYLE}</style><h1>{escape(title)}</h1><p>{escape(method)}</p>",
    ]
    for table in tables:
        parts.append(f"<h2>{escape(table.title)}</h2><table>")
        for number, row in enumerate(table.rows):
            tag = "td" if number else "th"
            parts.append(f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in row)}</tr>")
        parts.append("</table>")
    for number, figure, remark in figures:
        figure.savefig(folder / f"figure-{number}.png", dpi=130)
        parts.append(f"<h2>Figure {number}</h2><p>{escape(remark)}</p>")
        parts.append(f'<img src="figure-{number}.png" alt="Figure {number}">')
    (folder / "results.json").write_bytes(orjson.dumps(results))
    page = folder / "report.html"
    page.write_text("\n".join(parts), encoding="utf-8")
    return page
