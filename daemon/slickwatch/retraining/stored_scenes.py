"""The regions of searched scenes, to score with another model than the one that searched them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress

import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.detection import detect_scene
from slickdetect.errors import SceneError
from slickdetect.model import Model
from slickdetect.reports.region_table import RegionTable
from slickdetect.training.examples import Examples
from slickdetect.training.holding_out import is_held_out
from slickwatch.labels.examples import Bag, examples_of
from slickwatch.labels.pixels import files_of
from slickwatch.settings import Settings
from slickwatch.store import Store

_MOST_UNLABELLED_SCENES, _MOST_SEARCHED_AGAIN = 1000, 60
# Of a scene's regions, which are stored best first.
_MOST_UNLABELLED_REGIONS = 50


def unmuted_features(store: Store, report_id: str, model: Model) -> Array | None:
    """Of the regions that are not muted. None where they are gone, or the model measures others."""
    row = store.labels.stored_regions(report_id)
    if row is None or not row["regions"]:
        return None
    table = RegionTable.from_bytes(row["regions"])
    return table.features[~table.facts["muted"]] if table.suits(model) else None


def unlabelled_as_stored(store: Store, model: Model) -> Examples:
    """A bag for each recent held-out scene without labels."""
    bags = {}
    for scene_id, report_id in _unlabelled_held_out(store):
        if scene_id not in bags and (features := unmuted_features(store, report_id, model)) is not None:
            bags[scene_id] = _bag(scene_id, features)
    return examples_of(list(bags.values()))


def unlabelled_searched_again(
    store: Store, settings: Settings, models: Sequence[Model], progress: Callable[[int, int], object]
) -> list[Examples]:
    """For each model, the same latest few of those scenes, from their files."""
    scene_ids = list(dict(_unlabelled_held_out(store)))[:_MOST_SEARCHED_AGAIN]
    # Muting by a classifier is left out for both models alike.
    options, searches = replace(settings.detection_options(), theta=1, mute_classifier=None), []
    for done, scene_id in enumerate(scene_ids, 1):
        if path := next(files_of(store, settings, scene_id), None):
            with suppress(SceneError):
                tables = [detect_scene(path, model, options, scene_id=scene_id).regions for model in models]
                searches.append([_bag(scene_id, each.features[~each.facts["muted"]]) for each in tables])
        progress(done, len(scene_ids))
    return [examples_of([bags[index] for bags in searches]) for index in range(len(models))]


def _unlabelled_held_out(store: Store) -> Iterator[tuple[str, str]]:
    """The ids of a scene and of its report, newest first."""
    rows = store.models.recent_results(0, _MOST_UNLABELLED_SCENES)
    for row in compress(rows, is_held_out(np.array([row["scene_id"] for row in rows]))):
        if not row["is_labelled"]:
            yield row["scene_id"], row["report_id"]


def _bag(scene_id: str, features: Array) -> Bag:
    return Bag(scene_id, scene_id, False, features[:_MOST_UNLABELLED_REGIONS].copy())
