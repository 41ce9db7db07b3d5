"""Zarr stores, which are recognised so that their thousands of chunks give one refusal."""

from pathlib import Path

from slickdetect.errors import SceneError
from slickdetect.options import DetectionOptions
from slickdetect.scenes import names
from slickdetect.scenes.readers.packages import Package
from slickdetect.scenes.scene import Scene


def refuse_zarr(_package: Package, _options: DetectionOptions, _scratch: Path) -> Scene:
    """Always raises SceneError."""
    raise SceneError(names.ZARR)
