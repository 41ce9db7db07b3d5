"""The largest input accepted. Each limit is well above any real product and is checked before reading."""

MIN_SIDE_PX = 8
MAX_SIDE_PX = 200_000
MAX_PIXELS = 4_000_000_000
MIN_PIXEL_M = 0.05
MAX_PIXEL_M = 10_000
MAX_BANDS = 64
MAX_BLOCK_ROW_BYTES = 1 << 30
MAX_XML_BYTES = 64 << 20
MAX_PRODUCT_FILES = 5_000
MAX_FOLDER_DEPTH = 32
MAX_ZIP_DEPTH = 2
MAX_UNZIPPED_BYTES = 16 << 30
