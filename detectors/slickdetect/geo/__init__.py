"""Places on Earth: positions of pixels, polygons, zones and land.

Pixel coordinates are continuous (column, row); (0, 0) is the top-left corner of the first pixel.
"""
