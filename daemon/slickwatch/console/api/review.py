"""The queue, a scene with its regions, and verdicts."""

from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from slickdetect.outputs.exports import suffixes_for
from slickwatch.console import queue
from slickwatch.console.chart import chart_of
from slickwatch.console.context import Shared
from slickwatch.console.reports import regions_for_review, stored_report, stored_table
from slickwatch.labels import verdicts
from slickwatch.store.labels import Kind, Verdict
from slickwatch.text import Json

router = APIRouter(tags=["review"])


class Signed(BaseModel):
    who: str = Field("console", description="The name that is recorded")


class Opinion(Signed):
    verdict: Verdict
    kind: Kind | None = Field(None, description="What a look-alike is")
    note: str | None = None


class Drawing(Signed):
    pixel_outline: Json = Field(description="A GeoJSON Polygon in the scene's columns and rows")


@router.get("/queue")
def list_scenes(context: Shared, search: Annotated[queue.SceneQuery, Query()]) -> Json:
    """Alerts and possible scenes come unreviewed and strongest first, and other lists newest first.

    Gives `scenes`, their `total`, and `possible`: the strongest scenes that wait for review without an alert.
    """
    with context.store() as store:
        return queue.find_scenes(store, search) | {"possible": queue.strongest_possible(store)}


@router.get("/reports/{report_id}")
def get_report(
    context: Shared,
    report_id: str,
    under: Annotated[int, Query(ge=0, le=1000, description="How many regions from under theta")] = 3,
    also: Annotated[int | None, Query(description="The rank of one more region to list")] = None,
) -> Json:
    """The `report` without its features, its `regions`, `other_labels` such as drawn slicks, and `exports`.

    A region has a feature's properties, a `rank`, a `label`, and a `standing`: alert, possible, muted or
    under.
    """
    with context.store() as store:
        report, options = stored_report(store, report_id), context.settings(store).detection_options()
        regions = regions_for_review(store, context.home, report, options, under, also)
    summary = {key: value for key, value in report.items() if key not in ("features", "possible_regions")}
    return {"report": summary, **regions, "exports": suffixes_for(report)}


@router.get("/reports/{report_id}/chart")
def get_chart(context: Shared, report_id: str) -> Json | None:
    """Orientation, positions, coast and bright targets. Null once the scene's regions are no longer kept."""
    with context.store() as store:
        scene, table = stored_report(store, report_id)["scene"], stored_table(store, report_id)
        land = context.settings(store).land
    return None if table is None else chart_of(table, scene["width"], scene["height"], land)


@router.get("/reports/{report_id}/imagery")
def get_imagery(context: Shared, report_id: str) -> Json:
    """Reads the scene's file, and gives the `levels` of its tiles, coarsest first."""
    return {"levels": list(map(asdict, context.imagery(report_id).levels))}


@router.put("/verdicts/{target}")
def give_verdict(context: Shared, target: str, opinion: Opinion) -> Json:
    """By the id of a region, a label, or a report for its whole scene. Publishes a `review` message."""
    with context.store() as store:
        return verdicts.give_verdict(store, target, **opinion.model_dump(mode="json")).to_dict()


@router.post("/verdicts/{target}/undo")
def undo_verdict(context: Shared, target: str, signed: Signed) -> Json:
    """Go back to the verdict before, or to none."""
    with context.store() as store:
        return verdicts.undo(store, target, who=signed.who).to_dict()


@router.post("/reports/{report_id}/drawings")
def draw_slick(context: Shared, report_id: str, drawing: Drawing) -> Json:
    """Label as oil what the search missed."""
    with context.store() as store:
        return verdicts.draw_label(store, report_id, drawing.pixel_outline, who=drawing.who).to_dict()
