"""From afar, in one coarse window, a calm can pass for a spill and swallow the slicks beside it."""

import numpy as np

from slickdetect.model import Network
from slickdetect.regions.features.appearance import appearance
from slickdetect.regions.features.views import Framing
from slickdetect.regions.grid import BLOCK
from slickdetect.regions.moments import moments
from slickdetect.regions.parameters import BROAD_CELLS, CALM_LOG_ODDS, LIKELY_LOG_ODDS, SPILL_LOG_ODDS
from slickdetect.regions.runs import ROW, START, STOP, Regions
from slickdetect.regions.segmentation.fusion import mean_log_odds
from slickdetect.regions.workspace import Workspace


def doubt_calms(workspace: Workspace, regions: Regions, network: Network) -> bool:
    """Lowers the coarse octaves' log-odds over each broad region that its views do not confirm as a spill.

    It stays a region, and is scored like any other. Returns whether there was one, to be fused again.
    """
    widths = regions.cells() / [moments(runs)[4] for runs in regions.each_runs()]
    broad = regions.select((widths > BROAD_CELLS) & (mean_log_odds(regions) > LIKELY_LOG_ODDS))
    pyramid, found = workspace.pyramid, False
    for framing in Framing.of_each(broad, workspace.grid):
        if appearance(framing, SPILL_LOG_ODDS, pyramid, network)[0] > SPILL_LOG_ODDS:
            continue
        found = True
        for octave in pyramid[1:]:
            log_odds, runs = octave.log_odds, (framing.runs[:, :3] - (0, 0, 1)) // (BLOCK << octave.octave)
            for run in np.unique(runs, axis=0):
                # With the blocks around, since the log-odds are interpolated between them.
                near = log_odds[max(run[ROW] - 1, 0) : run[ROW] + 2, max(run[START] - 1, 0) : run[STOP] + 2]
                np.minimum(near, CALM_LOG_ODDS, out=near)
    return found
