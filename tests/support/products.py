"""Builds radar products around simulated pixels, with real metadata or constructed metadata."""

import hashlib
import re
import shutil
import struct
import warnings
import zipfile
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import rasterio
from pyproj import Transformer
from rasterio.errors import NotGeoreferencedWarning
from rasterio.windows import Window

LOOKS = 4.4
REAL_SENTINEL1 = {
    "IW": "s1b_iw_ipf340_safe",
    "EW": "s1a_ew_ipf352_aws",
    "SM": "s1c_sm_safe",
    "IW 2.70": "s1a_iw_ipf270_zip",
    "IW 2.36": "s1a_iw_ipf236_zip",
}
# Open Atlantic, west of the Azores.
UTM = "EPSG:32624"
WEST, NORTH = 380_000.0, 4_400_000.0
_TO_DEGREES = Transformer.from_crs(UTM, "EPSG:4326", always_xy=True)


@dataclass(frozen=True)
class Slick:
    """A sharp-edged, wavering, diagonal streak, symmetrical about the centre of one pixel."""

    column: int
    row: int
    length_px: float = 200
    width_px: float = 14
    damping_db: float = 7

    def factor(self, columns, rows):
        x, y = columns - self.column, rows - self.row
        along, aside = 2 * (0.8 * x + 0.6 * y) / self.length_px, 2 * (0.8 * y - 0.6 * x) / self.width_px
        inside = along**2 + (aside - 1.2 * np.sin(5 * along)) ** 2 < 1
        return np.where(inside, np.float32(10 ** (-self.damping_db / 10)), np.float32(1))


def speckle(shape, seed=0):
    return np.random.default_rng(seed).standard_gamma(LOOKS, shape, np.float32) / np.float32(LOOKS)


def sea_power(shape=(400, 400), slick=None, level=0.03, seed=0):
    """Speckled sigma0."""
    power = level * speckle(shape, seed)
    return power * slick.factor(np.arange(shape[1]), np.arange(shape[0])[:, None]) if slick else power


def to_counts(power):
    return np.maximum(np.rint(np.sqrt(power)), 1).astype(np.uint16)


def true_lonlat(columns, rows, pixel_m=30.0):
    """Where the constructed products put a pixel coordinate."""
    return _TO_DEGREES.transform(WEST + np.multiply(columns, pixel_m), NORTH - np.multiply(rows, pixel_m))


def open_for_writing(path, shape, dtype, count=1, **profile):
    path.parent.mkdir(parents=True, exist_ok=True)
    with warnings.catch_warnings(category=NotGeoreferencedWarning, action="ignore"):
        profile = {"driver": "GTiff", "height": shape[0], "width": shape[1], **profile}
        return rasterio.open(path, "w", count=count, dtype=dtype, **profile)


def write_image(path, pixels, *, placed=True, names=(), tags=None, **profile):
    """One band or a stack. `placed` puts it at open sea with 30 m pixels, unless the profile says where."""
    bands = pixels[None] if pixels.ndim == 2 else pixels
    if placed and "gcps" not in profile:
        profile = {"crs": UTM, "transform": rasterio.Affine(30, 0, WEST, 0, -30, NORTH), **profile}
    with open_for_writing(path, bands.shape[1:], bands.dtype, len(bands), **profile) as image:
        image.write(bands)
        image.update_tags(**tags or {})
        for band, name in enumerate(names, start=1):
            image.set_band_description(band, name)
    return path


def write_as_snap_does(path, pixels, dimap, tie_points):
    """Big-endian, one strip in a separate plane, with a tie point for every pixel."""
    blobs = [pixels.astype(">f4").tobytes(), tie_points.astype(">f8").tobytes(), dimap.encode()]
    starts = np.cumsum([256, *map(len, blobs)])
    height, width = pixels.shape
    longs = {
        256: width,
        257: height,
        258: 32,
        262: 1,
        273: starts[0],
        278: height,
        279: len(blobs[0]),
        284: 2,
        339: 3,
    }
    entries = [(tag, 4, 1, value) for tag, value in longs.items()]
    entries += [(33922, 12, tie_points.size, starts[1]), (65000, 2, len(dimap), starts[2])]
    header = (
        b"MM\0*" + struct.pack(">IH", 8, len(entries)) + b"".join(struct.pack(">HHII", *e) for e in entries)
    )
    path.write_bytes(header.ljust(256, b"\0") + b"".join(blobs))
    return path


def zip_product(path, target=None, compression=zipfile.ZIP_DEFLATED):
    """A folder or file as the one top-level entry of a zip."""
    target = target or path.with_name(path.name.removesuffix(".SAFE") + ".zip")
    with zipfile.ZipFile(target, "w", compression, compresslevel=1) as archive:
        for file in [path, *sorted(path.rglob("*"))]:
            archive.write(file, file.relative_to(path.parent))
    return target


def copy_real_sentinel1(shared_data, kind, folder):
    """A writable copy of a real product's metadata. `kind` is a key of REAL_SENTINEL1."""
    (source,) = (shared_data / "products" / REAL_SENTINEL1[kind]).glob("S1*")
    if source.is_file():
        shutil.unpack_archive(source, folder)
        return folder / f"{source.stem}.SAFE"
    for file in filter(Path.is_file, source.rglob("*")):
        target = folder / file.relative_to(source.parent)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, target)
    return folder / source.name


def co_polarised(product, pattern):
    (path,) = (path for path in product.glob(pattern) if re.search("-(vv|hh)[-.]", path.name))
    return path


def plant_slicks(product, slicks, *, sea_px=None, sea_db=-14.0, **profile):
    """Writes a full-size measurement for a Sentinel-1 folder, and puts its size and MD5 in the manifest.

    The simulated sea follows the product's own calibration and range noise. With `sea_px` it reaches only
    that far round the first slick, and the rest of the TIFF is sparse.
    """
    annotation = co_polarised(product, "annotation/*.xml")
    root = ElementTree.parse(annotation)
    height, width = (int(root.findtext(f".//numberOf{what}")) for what in ("Lines", "Samples"))
    top, left, bottom, right = 0, 0, height, width
    if sea_px:
        top, left = max(0, slicks[0].row - sea_px), max(0, slicks[0].column - sea_px)
        bottom, right = min(height, slicks[0].row + sea_px), min(width, slicks[0].column + sea_px)
        profile = {"tiled": True, "sparse_ok": True, **profile}
    columns = np.arange(left, right)
    gain = _middle_vector(
        co_polarised(product, "annotation/calibration/calibration-*"), "sigmaNought", columns
    )
    noise = _middle_vector(
        co_polarised(product, "annotation/calibration/noise-*"), "noise(Range)?Lut", columns
    )
    sea = (10 ** ((sea_db + 3 - 6 * columns / width) / 10) * gain**2).astype(np.float32)
    grain = speckle((1024, len(columns) + 1024))  # shifted for each strip, which is quicker than drawing anew
    shifts = np.random.default_rng(1)
    path = product / "measurement" / f"{annotation.stem}.tiff"
    with open_for_writing(path, (height, width), "uint16", **profile) as image:
        for start in range(top, bottom, 512):
            rows = np.arange(start, min(start + 512, bottom))
            power = np.tile(sea, (len(rows), 1))
            for slick in slicks:
                if abs(rows - slick.row).min() < slick.length_px:
                    near = slice(*columns.searchsorted(slick.column + np.array([-1, 1]) * slick.length_px))
                    power[:, near] *= slick.factor(columns[near], rows[:, None])
            y, x = shifts.integers(512), shifts.integers(1024)
            power = (power + noise) * grain[y : y + len(rows), x : x + len(columns)]
            image.write(to_counts(power), 1, window=Window(left, start, len(columns), len(rows)))
    update_manifest(product)
    return product


def update_manifest(product):
    """Lists the size and MD5 that each file has now, under its SAFE name or its short name on AWS."""

    def rewrite(entry):
        name = re.search(r'href="([^"]*)"', entry[0])[1]
        short_name = re.sub(r"s1\w-(\w+)-grd-(\w\w)-[^/.]*", r"\1-\2", name)
        for path in (product / name, product / short_name):
            if path.is_file():
                with path.open("rb") as file:
                    md5 = hashlib.file_digest(file, "md5").hexdigest()
                sized = re.sub(r'size="\d+"', f'size="{path.stat().st_size}"', entry[0])
                return re.sub(r'("MD5">)\w*', rf"\g<1>{md5}", sized)
        return entry[0]

    manifest = product / "manifest.safe"
    manifest.write_text(re.sub(r"(?s)<byteStream.*?</byteStream>", rewrite, manifest.read_text()))


def _middle_vector(path, tag, columns):
    vectors = [
        (vector.findtext("pixel"), child.text)
        for vector in ElementTree.parse(path).iterfind("*/*")
        for child in vector
        if re.fullmatch(tag, child.tag)
    ]
    pixels, values = (np.array(text.split(), float) for text in vectors[len(vectors) // 2])
    if values.any():
        pixels, values = pixels[values > 0], values[values > 0]
    return np.interp(columns, pixels, values).astype(np.float32)
