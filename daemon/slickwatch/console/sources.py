"""Finds a searched scene's file again, and keeps the imagery of the last few in memory."""

import threading
from collections.abc import Hashable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from slickdetect.errors import SceneError
from slickdetect.options import DetectionOptions
from slickdetect.scenes.identity import scene_ids
from slickwatch.console.errors import NotFoundError
from slickwatch.console.imagery import Imagery
from slickwatch.intake.revision import revision_of

_MOST_KEPT = 3


class Whereabouts(NamedTuple):
    """The ids that a scene's file may have, and every place where it was seen."""

    ids: frozenset[str]
    paths: list[Path]


def source_of(places: Whereabouts) -> Path:
    """The first place that still holds this content."""
    for path in places.paths:
        with suppress(SceneError):
            if places.ids.intersection(scene_ids(path)):
                return path
    raise NotFoundError("the scene's file has left the inbox, or has changed")


class ImageryCache:
    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._kept: dict[Hashable, Imagery] = {}
        self._loading = threading.Lock()

    def get(self, places: Whereabouts, options: DetectionOptions) -> Imagery:
        """One scene is read at a time. Those in memory do not wait for it."""
        key = places.ids, *(revision and revision.fingerprint for revision in map(revision_of, places.paths))
        if imagery := self._kept.get(key):
            return imagery
        with self._loading:
            if key not in self._kept:
                imagery = Imagery(source_of(places), options, self._scratch)
                self._kept = dict([*self._kept.items(), (key, imagery)][-_MOST_KEPT:])
            return self._kept[key]
