"""A report as files for a GIS, Google Earth, a spreadsheet or a drift model."""

import csv
import io
import json
from collections.abc import Callable
from pathlib import Path

from slickdetect.common.wording import Json
from slickdetect.outputs.kml import to_kml
from slickdetect.outputs.table import COLUMNS, region_rows
from slickdetect.outputs.zipped_shapefile import to_zipped_shapefile

_FORMULA_STARTS = ("=", "+", "-", "@")


def to_geojson(report: Json) -> bytes:
    """The report as one line of JSON."""
    return json.dumps(report, separators=(",", ":"), allow_nan=False).encode() + b"\n"


def to_csv(report: Json) -> bytes:
    """With a byte-order mark, without which Excel misreads UTF-8."""
    text = io.StringIO()
    # Quoted, or a spreadsheet that splits at semicolons would find a formula in the middle of a name.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(COLUMNS)
    for row in region_rows(report):
        writer.writerow(
            as_spreadsheet_text(value) if isinstance(value, str) else value for value in row.values()
        )
    return text.getvalue().encode("utf-8-sig")


def as_spreadsheet_text(value: str) -> str:
    """Guarded by an apostrophe where a spreadsheet would take it for a formula."""
    return f"'{value}" if value.lstrip().startswith(_FORMULA_STARTS) else value


EXPORTS: dict[str, Callable[[Json], bytes]] = {
    ".geojson": to_geojson,
    ".csv": to_csv,
    ".kml": to_kml,
    ".shp.zip": to_zipped_shapefile,
}


def suffixes_for(report: Json) -> list[str]:
    """A scene without a position cannot go on a map."""
    return list(EXPORTS) if report["scene"]["footprint"] else [".geojson", ".csv"]


def write_exports(report: Json, folder: Path, stem: str) -> list[Path]:
    """Writes every format that suits the report, and returns the files."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for suffix in suffixes_for(report):
        paths.append(folder / f"{stem}{suffix}")
        paths[-1].write_bytes(EXPORTS[suffix](report))
    return paths
