"""A smooth surface of incidence angles, from the samples of them that an export carries."""

import numpy as np
from rasterio.windows import Window

from slickdetect.common.arrays import Floats
from slickdetect.geo.datasets import Dataset
from slickdetect.geo.lattice import Lattice

INCIDENCE_BANDS = ("angle", "incidenceanglefromellipsoid", "incident_angle")
_SHARES = np.linspace(0, 1, 7)
_ACROSS, _DOWN = (axis.ravel() for axis in np.meshgrid(_SHARES, _SHARES))


def incidence_of_band(dataset: Dataset, band: int, width: int, height: int) -> Lattice | None:
    """From a band of degrees that spans a scene of `width` x `height` pixels, with gaps outside the swath."""
    columns, rows = np.rint(_ACROSS * (dataset.width - 1)), np.rint(_DOWN * (dataset.height - 1))
    angles = [dataset.read(band, window=Window(c, r, 1, 1))[0, 0] for c, r in zip(columns, rows, strict=True)]
    return fitted_incidence(_ACROSS, _DOWN, np.array(angles, np.float64), width, height)


def fitted_incidence(
    across: Floats, down: Floats, degrees: Floats, width: int, height: int
) -> Lattice | None:
    """A quadratic through angles at these shares of the scene's sides. None if they follow none."""
    known = (degrees > 10) & (degrees < 70)
    terms = _terms(across[known], down[known])
    weights, _, rank, _ = np.linalg.lstsq(terms, degrees[known])
    # A mosaic of several passes has no smooth incidence.
    if rank < terms.shape[1] or np.abs(terms @ weights - degrees[known]).max() > 1:
        return None
    columns, rows = np.rint(_SHARES * (width - 1)) + 0.5, np.rint(_SHARES * (height - 1)) + 0.5
    return Lattice(columns, rows, (_terms(_ACROSS, _DOWN) @ weights).reshape(7, 7), degree=3)


def _terms(x: Floats, y: Floats) -> Floats:
    return np.column_stack([x**0, x, y, x * x, x * y, y * y])
