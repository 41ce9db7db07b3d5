"""The only door to GDAL: one driver, chosen from the first bytes, which may read no other file or URL."""

import os
import stat
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from rasterio.errors import NotGeoreferencedWarning

from slickdetect.common import limits
from slickdetect.errors import COMPLEX_PRODUCT, SceneError, unreadable_as_scene_error

Dataset = Any  # rasterio ships no type information

_SIGNATURES = {
    b"II*\0": "GTiff",
    b"MM\0*": "GTiff",
    b"II+\0": "GTiff",
    b"MM\0+": "GTiff",
    b"\x89PNG": "PNG",
    b"\xff\xd8\xff": "JPEG",
    b'PRODUCT="': "ESAT",
    b"\0\0\0\x01\x3f\xc0\x12\x12": "SAR_CEOS",
    b"\0\0\0\x01\x32\xc0\x12\x12": "SAR_CEOS",
    b"PK": "zip",
}
_REFUSED = {
    (b"<!doctype html", b"<html", b"<head"): "a web page, not a scene: the download probably failed",
    (b"<vrtdataset",): "a VRT, which points at other files: convert it to a GeoTIFF",
    (b"<", b"{"): "text, not a scene: perhaps a server's error message",
    (b"\x89hdf", b"cdf\x01", b"cdf\x02"): "HDF5 or NetCDF, which is not supported: export a GeoTIFF",
    (b"\0\0\0\x0cjp", b"\xffo\xffq"): "JPEG 2000, which is not supported: convert it to a GeoTIFF",
    (b"\x1f\x8b", b"bzh", b"7z\xbc\xaf", b"rar!"): "an archive other than a zip: unpack it first",
}
_SETTINGS = {
    "GDAL_DISABLE_READDIR_ON_OPEN": "EMPTY_DIR",
    "GDAL_PAM_ENABLED": "NO",
    "GDAL_NUM_THREADS": "1",
    "GDAL_ERROR_ON_LIBJPEG_WARNING": "TRUE",
    "GDAL_PNG_WHOLE_IMAGE_OPTIM": "NO",  # it returns a cut-off file's pixels without an error
    "GTIFF_DIRECT_IO": "YES",
}

warnings.filterwarnings("ignore", category=NotGeoreferencedWarning)


@dataclass(frozen=True)
class Source:
    """A file, or the stretch of one where a zip stores a member uncompressed."""

    path: Path
    span: tuple[int, int] | None = None  # start and length in bytes


def file_format(path: Path) -> str:
    """A GDAL driver's name, or "zip"."""
    if not stat.S_ISREG(path.stat().st_mode):
        raise SceneError("not a regular file")
    with path.open("rb") as file:
        return format_of(file.read(256))


def format_of(head: bytes) -> str:
    """As `file_format`, from a file's first bytes. Raises SceneError."""
    if not head:
        raise SceneError("the file is empty")
    for signature, name in _SIGNATURES.items():
        if head.startswith(signature):
            return name
    text = head[:256].removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    for signatures, what in _REFUSED.items():
        if text.startswith(signatures):
            raise SceneError(f"the file is {what}")
    raise SceneError("not an image or a radar product in a supported format")


@contextmanager
def guarded() -> Iterator[None]:
    """GDAL's settings for untrusted files, with its failures turned into SceneError."""
    with unreadable_as_scene_error():
        try:
            with rasterio.Env(session=rasterio.session.DummySession(), **_SETTINGS):
                yield
        except Exception as error:
            # GDAL's errors have no public base class, so they are known by their package.
            if not (type(error).__module__.startswith("rasterio.") or isinstance(error, UnicodeDecodeError)):
                raise
            cause: BaseException = error
            while cause.__cause__:
                cause = cause.__cause__
            raise SceneError(f"the image is cut off or damaged ({' '.join(str(cause).split())})") from error


def open_dataset(source: Source, driver: str, *, check_size: bool = True) -> Dataset:
    """Call inside `guarded`, and never read at a reduced size: that follows an overview tag to any file."""
    with source.path.open("rb") as file:
        name = os.fspath(source.path.absolute())  # so that no name can pass for a URL
        if any("\ud800" <= letter <= "\udfff" for letter in name):  # GDAL takes only UTF-8
            name = f"/dev/fd/{file.fileno()}"
        size = os.fstat(file.fileno()).st_size
        if source.span:
            start, size = source.span
            name = f"/vsisubfile/{start}_{size},{name}"
        # ENVI must find its header. Only a folder that a reader has laid out is opened with that driver.
        with rasterio.Env(GDAL_DISABLE_READDIR_ON_OPEN="TRUE") if driver == "ENVI" else nullcontext():
            dataset = rasterio.DatasetReader(Path(name), driver=driver, sharing=False)
    try:
        if check_size:
            _check_size(dataset, size)
    except SceneError:
        dataset.close()
        raise
    return dataset


def block_shape(dataset: Dataset) -> tuple[int, int]:
    """The rows and columns decoded together. Plain strips are read a row at a time, however tall."""
    is_plain = dataset.driver == "GTiff" and dataset.compression is None
    rows, columns = dataset.block_shapes[0]
    return 1 if is_plain and columns == dataset.width else rows, columns


def block_row_bytes(dataset: Dataset, block: tuple[int, int]) -> int:
    """The memory taken by one decoded row of blocks, in all bands."""
    rows, columns = block
    return int(
        rows * -(-dataset.width // columns) * columns * np.dtype(dataset.dtypes[0]).itemsize * dataset.count
    )


def _check_size(dataset: Dataset, file_bytes: int) -> None:
    if max(dataset.shape) > limits.MAX_SIDE_PX or dataset.width * dataset.height > limits.MAX_PIXELS:
        raise SceneError(
            f"the image is too large: {dataset.width:,} x {dataset.height:,} pixels; "
            f"the limit is {limits.MAX_SIDE_PX:,} a side and {limits.MAX_PIXELS:,} in all"
        )
    if not 1 <= dataset.count <= limits.MAX_BANDS:
        raise SceneError(f"the image has {dataset.count} bands; the limit is {limits.MAX_BANDS}")
    if dataset.dtypes[0].startswith("complex"):
        raise SceneError(COMPLEX_PRODUCT)
    block = dataset.block_shapes[0]
    if dataset.driver == "GTiff":
        last = f"{(dataset.width - 1) // block[1]}_{(dataset.height - 1) // block[0]}"
        start, size = (
            int(dataset.get_tag_item(f"BLOCK_{item}_{last}", "TIFF", bidx=dataset.count) or 0)
            for item in ("OFFSET", "SIZE")
        )
        if start + size > file_bytes:
            raise SceneError(f"the file is cut off: it has {file_bytes:,} of at least {start + size:,} bytes")
        if start:  # GDAL makes up an absent strip whole
            block = block_shape(dataset)
    if block_row_bytes(dataset, block) > limits.MAX_BLOCK_ROW_BYTES:
        raise SceneError("the image's blocks are too large to decode: save it with small tiles")
