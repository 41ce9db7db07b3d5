"""Draws an alerting scene's pictures and links them in its report."""

import logging
from pathlib import Path

from slickdetect.common.tasks import Tasks
from slickdetect.common.wording import region_number
from slickdetect.geo.geolocation import Geolocation
from slickdetect.outputs.pictures import Backdrop, write_close_up, write_overview
from slickdetect.regions.workspace import Workspace
from slickdetect.reports.descriptions import Json

# The alert waits for its pictures, so only the best regions get one.
MOST_CLOSE_UPS = 12


def illustrate(
    report: Json, workspace: Workspace, geolocation: Geolocation | None, folder: Path, tasks: Tasks
) -> None:
    """A full disk costs the alert its pictures, never the alert."""
    closest = report["features"][:MOST_CLOSE_UPS]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        overview = tasks.start(_write_overview, workspace, geolocation, report, folder / "overview.jpg")
        tasks.each(_write_close_up, [(workspace, geolocation, feature, folder) for feature in closest])
        overview.result()
    except OSError as error:
        logging.getLogger(__name__).warning("cannot write pictures to %s: %s", folder, error.strerror)
        return
    report["picture"] = str(folder / "overview.jpg")
    for feature in closest:
        feature["properties"]["picture"] = str(_close_up_path(folder, feature))


def _close_up_path(folder: Path, feature: Json) -> Path:
    return folder / f"region-{region_number(feature)}.jpg"


def _backdrop(workspace: Workspace, geolocation: Geolocation | None) -> Backdrop:
    grid, land = workspace.grid, workspace.land
    return Backdrop(
        workspace.brightness, grid.cell_px, grid.cell_m, geolocation, land if land.any() else None
    )


def _write_overview(workspace: Workspace, geolocation: Geolocation | None, report: Json, path: Path) -> None:
    write_overview(_backdrop(workspace, geolocation), report, path)


def _write_close_up(
    workspace: Workspace, geolocation: Geolocation | None, feature: Json, folder: Path
) -> None:
    write_close_up(_backdrop(workspace, geolocation), feature, _close_up_path(folder, feature))
