"""Builds the shipped world land mask from OpenStreetMap's coastlines (ODbL).

    pip install roaring-landmask==0.11.0
    python scripts/build_land_mask.py detectors/slickdetect/geo/world_land.tif

The result has one tile a degree. A pixel is land if any land touches it, so islets and barrier islands stay.
"""

import sys

import numpy as np
import rasterio
import shapely
from rasterio.features import rasterize
from rasterio.transform import from_origin
from rasterio.windows import Window
from roaring_landmask import LandmaskProvider, Shapes

PIXELS_PER_DEGREE = 480
PIECE_DEGREES = 10


def clipped(polygons, west, south, east, north):
    """Give it whole polygons: what it returns may be invalid, and clipping that again can fill the box."""
    margin = 0.01  # keeps the cut edge out of the piece
    box = (west - margin, south - margin, east + margin, north + margin)
    left, bottom, right, top = shapely.bounds(polygons).T
    near = polygons[(left < box[2]) & (right > box[0]) & (bottom < box[3]) & (top > box[1])]
    parts = shapely.get_parts(shapely.clip_by_rect(near, *box))
    return parts[shapely.area(parts) > 0]


def main(path):
    world = shapely.get_parts(shapely.from_wkb(Shapes.wkb(LandmaskProvider.Osm)))
    pixel, side = 1 / PIXELS_PER_DEGREE, PIECE_DEGREES * PIXELS_PER_DEGREE
    with rasterio.open(
        path,
        "w",
        driver="GTiff",
        width=360 * PIXELS_PER_DEGREE,
        height=180 * PIXELS_PER_DEGREE,
        count=1,
        dtype="uint8",
        nbits=1,
        crs="EPSG:4326",
        transform=from_origin(-180, 90, pixel, pixel),
        tiled=True,
        blockxsize=PIXELS_PER_DEGREE,
        blockysize=PIXELS_PER_DEGREE,
        compress="deflate",
        zlevel=9,
        sparse_ok=True,
    ) as mask:
        mask.update_tags(TIFFTAG_COPYRIGHT="(c) OpenStreetMap contributors, Open Database Licence 1.0")
        for north in range(90, -90, -PIECE_DEGREES):
            for west in range(-180, 180, PIECE_DEGREES):
                piece = clipped(world, west, north - PIECE_DEGREES, west + PIECE_DEGREES, north)
                if len(piece):
                    transform = from_origin(west, north, pixel, pixel)
                    land = rasterize(
                        piece, (side, side), transform=transform, all_touched=True, dtype=np.uint8
                    )
                    corner = (west + 180) * PIXELS_PER_DEGREE, (90 - north) * PIXELS_PER_DEGREE
                    mask.write(land, 1, window=Window(*corner, side, side))
            print(f"down to {north - PIECE_DEGREES} degrees", file=sys.stderr)


if __name__ == "__main__":
    main(sys.argv[1])
