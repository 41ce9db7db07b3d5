"""Facts from beyond the image that bear on a region. `interface.py` says how each kind adds its own."""
