"""Searches one labelled scene as the service would, and compares the report with the label."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import shapely
from shapely.geometry import shape

from slickdetect.common.outcomes import Outcome
from slickdetect.common.wording import Json
from slickdetect.detection import detect_scene
from slickdetect.errors import SlickError
from slickdetect.evaluation.scenes.contact_sheet import thumbnail
from slickdetect.geo.geolocation import Geolocation
from slickdetect.model import Model
from slickdetect.options import DetectionOptions

# From a scene's width, height and position to the outlines of its oil, in pixels
Marks = Callable[[int, int, Geolocation | None], Sequence[shapely.Geometry]]
FAILED = "failed"
# No theta under this is worth sweeping, and a whole scene has thousands of weaker regions.
LOWEST_THETA = 0.5


@dataclass(frozen=True, kw_only=True)
class LabelledScene:
    """`marks` must be picklable. If they mark nothing within the scene, it holds no oil."""

    path: Path
    name: str
    is_oil: bool
    group: str | None = None
    pixel_size_m: float | None = None
    marks: Marks | None = None


@dataclass(frozen=True, kw_only=True)
class Trial:
    """What came of one scene. `outcome` is the report's, or "failed"."""

    name: str
    group: str | None
    is_oil: bool
    outcome: str
    reason: str | None = None  # why it failed or was not judged, or why its marks cannot be used
    best_score: float = 0.0
    sea_km2: float = 0.0
    regions_alerting: int = 0
    oil_km2: float | None = None
    iou: float | None = None  # of the alerting regions with the marks, if there are both
    region_scores: tuple[float, ...] = ()
    picture: bytes | None = None  # a JPEG, of a mistake

    @classmethod
    def failure(cls, scene: LabelledScene, reason: str) -> "Trial":
        return cls(name=scene.name, group=scene.group, is_oil=scene.is_oil, outcome=FAILED, reason=reason)

    @property
    def alerts(self) -> bool:
        return self.outcome == Outcome.ALERT

    @property
    def is_at_least_possible(self) -> bool:
        return self.outcome in (Outcome.ALERT, Outcome.POSSIBLE)

    @property
    def is_off_target(self) -> bool:
        """It alerts, but on nothing that touches the marked oil."""
        return self.iou == 0

    @property
    def is_miss(self) -> bool:
        return self.is_oil and (not self.alerts or self.is_off_target)

    @property
    def is_false_alarm(self) -> bool:
        return self.alerts and not self.is_oil


def try_scene(scene: LabelledScene, model: Model, options: DetectionOptions, draw: bool = False) -> Trial:
    """With `draw`, a miss or a false alarm gets a picture. Raises SceneError."""
    options = replace(options, pixel_size_m=scene.pixel_size_m or options.pixel_size_m)
    found = detect_scene(scene.path, model, options, name=scene.name)
    report, table, about = found.report, found.regions, found.report["scene"]
    trial = Trial(
        name=scene.name,
        group=scene.group,
        is_oil=scene.is_oil,
        outcome=report["outcome"],
        reason=report["reason"],
        best_score=report["best_score"] or 0.0,
        sea_km2=about["sea_km2"],
        regions_alerting=len(report["features"]),
        region_scores=tuple(table.scores[table.presented(LOWEST_THETA)].tolist()),
    )
    alerting, oil = _union(report["features"]), shapely.Polygon()
    if scene.is_oil and scene.marks is not None:
        try:
            marked = shapely.union_all(scene.marks(about["width"], about["height"], table.geolocation))
        except SlickError as error:  # The fault is the label's, so the model's answer still counts.
            trial = replace(trial, reason=str(error))
        else:
            oil = marked.intersection(shapely.box(0, 0, about["width"], about["height"]))
            trial = replace(trial, is_oil=oil.area > 0)
    if oil.area:
        across_m, down_m = about["pixel_size_m"]
        iou = alerting.intersection(oil).area / alerting.union(oil).area if trial.alerts else None
        trial = replace(trial, oil_km2=oil.area * across_m * down_m / 1e6, iou=iou)
    if draw and (trial.is_miss or trial.is_false_alarm):
        outlines = {"marked": oil, "possible": _union(report["possible_regions"]), "alert": alerting}
        trial = replace(trial, picture=thumbnail(scene.path, options, outlines))
    return trial


def _union(features: Sequence[Json]) -> shapely.Geometry:
    outlines = [shape(feature["properties"]["pixel_outline"]) for feature in features]
    return shapely.union_all(shapely.make_valid(outlines))
