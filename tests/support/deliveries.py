"""Simulated deliveries in the forms that makers and tools give them. Each holds the same 6 dB slick."""

import zipfile

import numpy as np
import tifffile
from pyproj import CRS

from tests.support.constructed_products import tag, tags, write
from tests.support.products import NORTH, UTM, WEST, true_lonlat

SIDE = 600
ROWS, COLUMNS = np.mgrid[:SIDE, :SIDE]
ANGLES = (33 + COLUMNS / 500).astype("f4")
START = "21-MAY-2024 05:35:20.000000"


def sea(level_db=-15, depth_db=6, looks=4.4, seed=1):
    """Speckled power with one winding slick."""
    along = (COLUMNS - 300) / 190
    slick = abs(ROWS - 300 - 110 * along - 18 * np.sin(6 * along)) < 10 * (1 - along * along)
    speckle = np.random.default_rng(seed).gamma(looks, 1 / looks, slick.shape)
    return (10 ** ((level_db - depth_db * slick) / 10) * speckle).astype("f4")


def decibels(power):
    return 10 * np.log10(power)


def counts(power):
    return (600 * np.sqrt(power)).astype("u2")


def zip_all(folder, target):
    """What a folder holds, at the top of a zip."""
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for file in sorted(folder.rglob("*")):
            archive.write(file, file.relative_to(folder))
    return target


def snap_band(name, unit="intensity", **fields):
    return tag("Spectral_Band_Info", tags(BAND_NAME=name, PHYSICAL_UNIT=unit, **fields))


def write_snap_tiff(path, pixels, *bands):
    header = tag("Dimap_Document", tags(DATASET_NAME="S1B_IW_GRDH_Cal"), *bands)
    planes = {"planarconfig": "separate"} if pixels.ndim == 3 else {}
    tifffile.imwrite(
        path, pixels, photometric="minisblack", metadata=None, extratags=[(65000, "s", 0, header)], **planes
    )
    return path


def write_dimap(path, bands, *, geocoded):
    """`bands` maps names to float pixels. Unless `geocoded`, tie-point grids give position and incidence."""
    data = path.with_suffix(".data")
    (data / "tie_point_grids").mkdir(parents=True)
    write(data / "vector_data" / "pins.csv", "")
    for name, pixels in bands.items():
        pixels.astype(">f4").tofile(data / f"{name}.img")
        write(data / f"{name}.hdr", "ENVI\nbyte order = 1\n")
    infos = [
        snap_band(name, "deg" if "ngle" in name else "intensity", BAND_INDEX=index, DATA_TYPE="float32")
        for index, name in enumerate(bands)
    ]
    infos.append(snap_band("Sigma0_VV_db", "intensity_db", DATA_TYPE="float32", VIRTUAL_BAND="true"))
    if geocoded:
        placing = tag("Coordinate_Reference_System", tags(WKT=CRS(UTM).to_wkt("WKT1_GDAL"))) + tag(
            "Geoposition", tags(IMAGE_TO_MODEL_TRANSFORM=f"30.0,0.0,0.0,-30.0,{WEST},{NORTH}")
        )
    else:
        columns, rows = np.meshgrid(0.5 + 100 * np.arange(7), 0.5 + 150 * np.arange(5))
        lons, lats = true_lonlat(columns, rows)
        grids = {"latitude": lats, "longitude": lons, "incident_angle": 33 + columns / 500}
        layout = tags(NCOLS=7, NROWS=5, OFFSET_X=0.5, OFFSET_Y=0.5, STEP_X=100, STEP_Y=150)
        for name, values in grids.items():
            values.astype(">f4").tofile(data / "tie_point_grids" / f"{name}.img")
        described = (tag("Tie_Point_Grid_Info", tags(TIE_POINT_GRID_NAME=name), layout) for name in grids)
        placing = tag("Tie_Point_Grids", *described)
    about = tag("Dataset_Id", tags(DATASET_NAME="S1A_IW_GRDH_Cal"))
    about += tag("Production", tags(PRODUCT_SCENE_RASTER_START_TIME=START))
    size = tag("Raster_Dimensions", tags(NCOLS=SIDE, NROWS=SIDE))
    write(path, tag("Dimap_Document", about, placing, size, tag("Image_Interpretation", *infos)))
    return path
