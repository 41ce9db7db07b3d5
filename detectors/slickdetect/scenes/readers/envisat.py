"""ERS-1, ERS-2 and Envisat ASAR in the Envisat format (.E1, .E2, .N1), through GDAL's ESAT driver."""

import re
from pathlib import Path

import numpy as np

from slickdetect.common.arrays import Floats
from slickdetect.errors import SceneError
from slickdetect.geo.datasets import Source, guarded, open_dataset
from slickdetect.geo.georeferencing import from_control_points, lattice_through
from slickdetect.geo.lattice import Lattice
from slickdetect.options import Units
from slickdetect.scenes import names
from slickdetect.scenes.calibration import Calibration, gain_table
from slickdetect.scenes.raster import Raster
from slickdetect.scenes.readers.bands import cross_polarised_only
from slickdetect.scenes.readers.xml_files import esa_time
from slickdetect.scenes.scene import Scene

_HEADER_BYTES = 16384
_MAIN_HEADER_BYTES, _ENTRY_BYTES = 1247, 280
_LINES = re.compile(r'(?:(?:\w+=(?:"[^"\n\0]*"|[^"\s\0]*))? *\n)*', re.ASCII)
_ENTRY = re.compile(
    r'DS_NAME=".{28}"\nDS_TYPE=.\nFILENAME=".{62}"\nDS_OFFSET=\+(\d{20})<bytes>\nDS_SIZE=\+(\d{20})<bytes>\n'
    r"NUM_DSR=\+(\d{10})\nDSR_SIZE=([+-]\d{10})<bytes>\n *\n"
)
_GRID_ENTRY = re.compile(r'DS_NAME="GEOLOCATION GRID ADS *".*?DS_OFFSET=\+(\d+).*?NUM_DSR=\+(\d+)', re.DOTALL)
_GRID_RECORD = np.dtype(
    {"names": ["first", "last"], "formats": ["(11,)>f4"] * 2, "offsets": [113, 367], "itemsize": 521}
)
# GDAL numbers the records if there are several, as in a wide-swath strip that was joined from slices.
_CONSTANT_TAG = "MAIN_PROCESSING_PARAMS_ADS_{}CALIBRATION_FACTORS.{}.EXT_CAL_FACT"
_ERS_NOTE = (
    "ERS levels are approximate, because the calibration constant's meaning varies: wind is not derived."
)


def open_envisat(path: Path) -> Scene:
    """From the product's one file."""
    with path.open("rb") as file:
        header = file.read(_HEADER_BYTES).decode("latin-1")
    fields = dict(re.findall(r'^(\w+)="?([^"<\n]*)', header, re.MULTILINE))
    product = fields["PRODUCT"]
    _check_usable(fields, path.stat().st_size)
    _check_layout(header, fields, path.stat().st_size)
    stated = [fields.get(f"MDS{band}_TX_RX_POLAR", "").replace("/", "") for band in (1, 2)]
    polarisation = next((each for each in names.CO_POLARISED if each in stated), None)
    if polarisation is None:
        raise cross_polarised_only()
    band = stated.index(polarisation) + 1
    source = Source(path.absolute())
    with guarded(), open_dataset(source, "ESAT") as dataset:
        raster = Raster.of(dataset, source, band)
        points = np.array([(p.col, p.row, p.x, p.y, 0) for p in dataset.gcps[0]])
        records = dataset.tags(ns="RECORDS")
    constant = max(float(records.get(_CONSTANT_TAG.format(first, band), 0)) for first in ("", "0_"))
    geolocation = from_control_points(points, raster.width, raster.height)
    incidence = lattice_through(
        points[:, 0], points[:, 1], _angles(path, header), raster.width, raster.height
    )
    is_ers = product.startswith("SAR")
    platform = f"ERS-{product.strip()[-1]}" if is_ers else "Envisat"
    return Scene(
        kind=f"{'ERS' if is_ers else 'Envisat ASAR'} {product[4:7]}",
        raster=raster,
        units=Units.COUNTS,
        pixel_size_m=geolocation.pixel_size_m(raster.width, raster.height),
        assumptions=(_ERS_NOTE,) if is_ers else (),
        acquired=esa_time(fields["SENSING_START"]),
        platform=platform,
        polarisation=polarisation,
        geolocation=geolocation,
        calibration=_calibration(constant, incidence) if constant > 0 else None,
        incidence=incidence,
        is_sigma0=constant > 0 and not is_ers,
    )


def _check_usable(fields: dict[str, str], size: int) -> None:
    product, whole_size = fields["PRODUCT"], int(fields.get("TOT_SIZE", 0))
    problems = []
    if fields.get("SAMPLE_TYPE", "").startswith("COMPLEX"):
        problems.append(names.UNUSABLE_KINDS["SLC"])
    elif not re.match(r"(ASA|SAR)_(IM|AP|WS|GM)[PMG1]_1", product):
        problems.append(f"an Envisat-format {product[:10]} product, which is not a radar image")
    if size < whole_size:
        problems.append(f"the file is cut off: it has {size:,} of the {whole_size:,} bytes in its header")
    elif "DS_NAME" not in fields:
        problems.append("the file is cut off within its header")
    if problems:
        raise SceneError("; also, ".join(problems))


def _check_layout(header: str, fields: dict[str, str], size: int) -> None:
    """GDAL's driver trusts the header's list of data sets, and crashes on a damaged one."""
    end = _MAIN_HEADER_BYTES + int(fields["SPH_SIZE"])
    start = end - _ENTRY_BYTES * int(fields["NUM_DSD"])
    is_sound = _MAIN_HEADER_BYTES < start < end <= len(header) and int(fields["DSD_SIZE"]) == _ENTRY_BYTES
    entries = (header[first : first + _ENTRY_BYTES] for first in range(start, end, _ENTRY_BYTES))
    if not (is_sound and _LINES.fullmatch(header[:end]) and all(_fits(entry, size) for entry in entries)):
        raise SceneError("the header is damaged: download the file again")


def _fits(entry: str, file_bytes: int) -> bool:
    if not (found := _ENTRY.fullmatch(entry)):
        return entry.isspace()  # a spare
    offset, size, records, record_bytes = map(int, found.groups())
    return offset + size <= file_bytes and records * abs(record_bytes) <= size


def _angles(path: Path, header: str) -> Floats:
    """Incidence at GDAL's control points: each record's first line, then the last record's last line."""
    entry = _GRID_ENTRY.search(header)
    if entry is None:
        raise SceneError("the product has no geolocation grid")
    records = np.fromfile(path, _GRID_RECORD, count=int(entry[2]), offset=int(entry[1]))
    return np.concatenate([records["first"].ravel(), records["last"][-1]], dtype=np.float64)


def _calibration(constant: float, incidence: Lattice) -> Calibration:
    """sigma0 = counts squared * sin(incidence) / constant"""
    columns = np.linspace(incidence.columns[0], incidence.columns[-1], 64)
    gains = constant / np.sin(np.radians(incidence.on_grid(columns, incidence.rows)))
    vectors = [(row - 0.5, columns - 0.5, line) for row, line in zip(incidence.rows, gains, strict=True)]
    return Calibration(gain=gain_table(vectors))
