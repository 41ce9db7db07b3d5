"""Facts from beyond the image that bear on a region, such as the wind."""
