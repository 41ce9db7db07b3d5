"""Keeps the pixels that labels need, and measures labels again from them when the features have changed."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from slickdetect.errors import SceneError
from slickdetect.model import load_model
from slickdetect.regions.features import FEATURE_VERSION
from slickdetect.scenes import identity
from slickdetect.training.kept_pixels import KeptPixels
from slickwatch.home import Home
from slickwatch.labels.places import Measured, regions_of, shapes_of
from slickwatch.labels.verdicts import note_features
from slickwatch.settings import Settings
from slickwatch.store import Store


def files_of(store: Store, settings: Settings, scene_id: str) -> Iterator[Path]:
    """The places where a scene was seen that still hold it."""
    for path in store.labels.sources(scene_id, Home.of(settings).watched_inbox(settings)):
        with suppress(SceneError):
            if identity.scene_id(path) == scene_id:
                yield path


def keep_pixels(store: Store, settings: Settings, scene_id: str) -> bool:
    """Copies what a scene's labels lack out of its file. False if no file with that content can be read."""
    labels = store.labels.of_scene(scene_id)
    lacking = [label for label in labels if not label.has_pixels]
    if not lacking:
        return True
    options = settings.detection_options()
    for path in files_of(store, settings, scene_id):
        try:
            kept = KeptPixels.cut(path, options, shapes_of(lacking))
            if store.labels.reading(scene_id) not in (None, kept.reading):
                kept = KeptPixels.cut(path, options, shapes_of(labels))  # A scene's tiles share one grid.
        except SceneError:
            continue
        with store.transaction():
            store.labels.keep_pixels(scene_id, kept.reading, kept.tiles, (each.place.id for each in lacking))
        return True
    return False


def keep_all_pixels(store: Store, settings: Settings, scene_ids: Iterable[str]) -> list[str]:
    """Returns the scenes that could not be found."""
    missed = []
    for scene_id in scene_ids:
        # Noted first, so that a file that crashes its reader is not tried over and over.
        store.labels.note_missed(scene_id, time.time())
        if keep_pixels(store, settings, scene_id):
            store.labels.note_missed(scene_id, None)
        else:
            missed.append(scene_id)
    return missed


def measure_again(store: Store) -> int:
    """Brings labels up to today's features. Returns how many it cannot, for want of pixels."""
    stale = store.labels.unmeasured(FEATURE_VERSION)
    wanted = {row["id"] for row in stale if row["has_pixels"]}
    for scene_id in {row["scene_id"] for row in stale if row["has_pixels"]}:
        labels = [label for label in store.labels.of_scene(scene_id) if label.place.id in wanted]
        kept = KeptPixels.restore(store.labels.reading(scene_id) or "", store.labels.tiles(scene_id))
        outlines = shapes_of(labels)
        for served, regions, features in kept.search(list(outlines), load_model().networks):
            places = [labels[index].place for index in served]
            rows = [
                regions_of(outline, place.origin, regions, kept.grid.cell_px)
                for place, outline in zip(places, outlines[served], strict=True)
            ]
            with store.transaction():
                for place, own in zip(places, rows, strict=True):
                    note_features(store, Measured(place, FEATURE_VERSION, features[own]))
    return len(stale) - len(wanted)
