"""A scene whose table of regions has been pruned. Its report is enough to give verdicts on it."""

from dataclasses import dataclass, replace

import shapely

from slickdetect.reports.descriptions import region_id
from slickdetect.training.matching import same_outline
from slickwatch.labels import UnknownTargetError
from slickwatch.labels.places import Measured, SearchedScene, clipped, place_of, shape_of, shapes_of
from slickwatch.store import Store
from slickwatch.store.labels import Label, Origin
from slickwatch.text import Json


@dataclass(frozen=True)
class ReportedScene:
    """As `SearchedScene`, but its labels are measured later, from the pixels that are kept for them."""

    report: Json

    @property
    def frame(self) -> shapely.Geometry:
        return shapely.box(0, 0, self.report["scene"]["width"], self.report["scene"]["height"])

    def region(self, rank: int) -> Measured:
        identifier = region_id(self.report["id"], rank)
        for feature in _listed(self.report):
            if feature["id"] == identifier:
                place = self.outlined(shape_of(feature["properties"]["pixel_outline"]), Origin.REGION).place
                return Measured(replace(place, region_id=identifier, geometry=feature["geometry"]))
        raise UnknownTargetError(f"{identifier} is not in its report, and `keep_regions_days` has passed")

    def outlined(self, outline: shapely.Geometry, origin: str = Origin.DRAWN) -> Measured:
        scene = self.report["scene"]
        if origin != Origin.REGION:
            outline = clipped(outline, self.frame, scene["name"])
        place = place_of(scene["id"], scene["name"], origin, outline)
        geometry = scene["footprint"] if outline.equals(self.frame) else None
        return Measured(replace(place, report_id=self.report["id"], geometry=geometry))


def stored_scene(store: Store, report_id: str) -> SearchedScene | ReportedScene:
    """From a report's id, or its first ten digits."""
    row = store.labels.stored_regions(report_id) if len(report_id) >= 10 else None
    if row is not None and not row["regions"]:
        return ReportedScene(store.results.report(row["report_id"]))
    return SearchedScene.stored(store, report_id)


def labels_of_features(store: Store, report: Json) -> dict[str, Label]:
    """The label in force on each region that the report itself lists."""
    latest = store.labels.latest(scene_id=report["scene"]["id"])
    labels = [label for label in latest if label.place.origin != Origin.SCENE]
    outlines, found = shapes_of(labels), {}
    for feature in _listed(report) if labels else ():
        if (index := same_outline(shape_of(feature["properties"]["pixel_outline"]), outlines)) is not None:
            found[feature["id"]] = labels[index]
    return found


def _listed(report: Json) -> list[Json]:
    return [*report["features"], *report["possible_regions"]]
