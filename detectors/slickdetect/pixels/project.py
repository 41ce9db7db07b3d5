"""A teaching project: a folder with classes, images and clicks.

Every method may be called from any thread. A change is on disk when its call returns, and one that cannot
be made raises TeachingError (SceneError for an unreadable image) and changes nothing. One process at a
time has a project open. `undo` takes back clicks and changes to classes, an erasure too, even after
reopening. The project keeps a working copy of each image, so an upload or a scene may be deleted once added.
"""

import threading
import uuid
from collections import Counter
from concurrent.futures import Executor
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from slickdetect.common.files import replacing
from slickdetect.options import DetectionOptions
from slickdetect.pixels.classes import COLOURS, MAX_CLASS_ID, PixelClass, TeachingError, check_distinct
from slickdetect.pixels.classifier import Classifier
from slickdetect.pixels.features import FEATURE_VERSION
from slickdetect.pixels.journal import JOURNAL_NAME, Event, Journal, damaged_line
from slickdetect.pixels.lessons import Click, Edit, Lessons
from slickdetect.pixels.measuring import copy_path, examples_at, load_copy, measure_again
from slickdetect.pixels.surface import Kind, Surface, open_surface

_DEFAULTS = DetectionOptions()


@dataclass(frozen=True)
class Image:
    id: str
    name: str
    kind: str  # a Kind's value
    width: int
    height: int
    cell_px: list[int]  # the pixels, across and down, that a click of size 1 covers
    cell_m: float


class Project:
    def __init__(self, folder: Path) -> None:
        """Opens the project in `folder`, or starts one. Clicks under earlier features are measured again."""
        self.folder = folder
        self._lock = threading.RLock()
        self._images: dict[str, Image] = {}  # removed ones too, because their clicks stay
        self._removed: set[str] = set()
        self._load = lru_cache(maxsize=2)(load_copy)
        self._journal = Journal(folder / JOURNAL_NAME)
        try:
            feature_version, events = self._journal.start()
            self._lessons = Lessons(feature_version)
            for line_number, event in enumerate(events, 2):
                try:
                    self._apply(event)
                except (LookupError, TypeError, ValueError, TeachingError):
                    raise damaged_line(self._journal.path, line_number) from None
            if self._lessons.feature_version != FEATURE_VERSION:
                examples = measure_again(folder, self._lessons.clicks_not_undone)
                self._record("measure", feature_version=FEATURE_VERSION, examples=examples)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        with self._lock:
            self._journal.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def add_class(self, name: str, colour: str | None = None, mute: bool = False) -> PixelClass:
        with self._lock:
            # An erased class's number is not given out again, so a late click cannot land in another class.
            used = [edit.id for edit in self._lessons.edits if isinstance(edit, PixelClass)]
            if (number := max(used, default=0) + 1) > MAX_CLASS_ID:
                raise TeachingError(f"a project can have {MAX_CLASS_ID} classes, erased ones included")
            taken = [each.colour for each in self._lessons.classes.values()]
            return self._set_class(
                PixelClass(number, name.strip(), colour or min(COLOURS, key=taken.count), mute)
            )

    def change_class(
        self, class_id: int, *, name: str | None = None, colour: str | None = None, mute: bool | None = None
    ) -> PixelClass:
        given: dict[str, Any] = {"name": name and name.strip(), "colour": colour, "mute": mute}
        with self._lock:
            changes = {key: value for key, value in given.items() if value is not None}
            return self._set_class(replace(self._class(class_id), **changes))

    def erase_class(self, class_id: int) -> None:
        """Its clicks go with it."""
        with self._lock:
            self._record("erase", class_id=self._class(class_id).id)

    def add_image(
        self,
        path: Path,
        options: DetectionOptions = _DEFAULTS,
        *,
        name: str | None = None,
        executor: Executor | None = None,
    ) -> Image:
        """A scene, product or picture, of the same Kind as the others. Teaching goes on while it is read."""
        surface = open_surface(path, options, executor)
        name = (name or path.absolute().name).encode(errors="replace").decode()
        shape = surface.width, surface.height, list(surface.cell_px), surface.cell_m
        image = Image(uuid.uuid4().hex, name, surface.kind.value, *shape)
        with replacing(self._copy_of(image.id)) as partial:
            surface.save(partial)
        with self._lock:
            clicked = {click.image_id for click in self._lessons.clicks_not_undone}
            for other in self._images.values():
                if other.kind != image.kind and (other.id in clicked or other.id not in self._removed):
                    self._copy_of(image.id).unlink()
                    raise TeachingError(
                        f"{name} is a {image.kind}, and this project is for {other.kind}s: start another"
                    )
            self._record("image", **asdict(image))
        return image

    def remove_image(self, image_id: str) -> None:
        """What its clicks taught is kept, until the features change."""
        with self._lock:
            self._record("remove_image", image_id=self._image(image_id).id)
            self._copy_of(image_id).unlink(missing_ok=True)

    def surface(self, image_id: str) -> Surface:
        """What a Viewport shows."""
        image = self._image(image_id)
        if (surface := self._load(self._copy_of(image.id))) is None:
            self._load.cache_clear()  # It may be put back.
            raise TeachingError(f"the copy of {image.name} is lost: add it again (its clicks are kept)")
        return surface

    def click(self, image_id: str, column: float, row: float, class_id: int, size: int = 1) -> Classifier:
        """Teaches the cell at this pixel, or with `size` 3 the 3x3 around it. Returns the new classifier."""
        surface = self.surface(image_id)
        if size not in (1, 3):
            raise TeachingError("a click's size is 1 or 3")
        if not (0 <= column < surface.width and 0 <= row < surface.height):
            raise TeachingError(f"that is outside the image of {surface.width} x {surface.height} pixels")
        if not (examples := examples_at(surface, column, row, size)):
            raise TeachingError("the image has no data there")
        with self._lock:
            click = Click(image_id, int(column), int(row), self._class(class_id).id, size, examples)
            self._record("click", **vars(click))
            return self._classifier()

    def undo(self) -> Edit:
        """Returns what was taken back: a Click, an Erasure, or a PixelClass as it was added or changed."""
        with self._lock:
            if not self._lessons.edits:
                raise TeachingError("there is nothing to undo")
            edit = self._lessons.edits[-1]
            self._record("undo")
            return edit

    def classifier(self) -> Classifier | None:
        """As taught so far. None while there is no click."""
        with self._lock:
            return self._classifier() if self._lessons.teaching_clicks else None

    def clicks(self, image_id: str | None = None) -> list[Click]:
        """Oldest first: all of them, or those on one image."""
        with self._lock:
            return [click for click in self._lessons.clicks if image_id in (None, click.image_id)]

    def summary(self) -> dict[str, Any]:
        """All that a page shows beside the image, as plain JSON types."""
        with self._lock:
            lessons, classifier = self._lessons, self.classifier()
            by_class = Counter(click.class_id for click in lessons.clicks)
            by_image = Counter(click.image_id for click in lessons.clicks)
            images = [image for image in self._images.values() if image.id not in self._removed]
            return {
                "classes": [
                    asdict(each) | {"clicks": by_class[each.id]} for each in lessons.classes.values()
                ],
                "images": [asdict(each) | {"clicks": by_image[each.id]} for each in images],
                "clicks": len(lessons.clicks),
                "clicks_lost": len(lessons.clicks) - len(lessons.teaching_clicks),
                "examples": sum(len(click.examples) for click in lessons.clicks),
                "tree_nodes": classifier.node_count if classifier else 0,
                "features_used": classifier.features_used if classifier else [],
                "can_undo": bool(lessons.edits),
            }

    def _classifier(self) -> Classifier:
        taught_on = [
            self._images[image_id] for image_id in {click.image_id for click in self._lessons.teaching_clicks}
        ]
        sizes = [image.cell_m for image in taught_on]
        return Classifier(
            kind=Kind(taught_on[0].kind),
            classes=tuple(self._lessons.classes.values()),
            tree=self._lessons.flat_tree(),
            cell_m=(min(sizes), max(sizes)),
        )

    def _set_class(self, new: PixelClass) -> PixelClass:
        check_distinct([*(each for each in self._lessons.classes.values() if each.id != new.id), new])
        if new != self._lessons.classes.get(new.id):
            self._record("class", **asdict(new))
        return new

    def _class(self, class_id: int) -> PixelClass:
        if class_id not in self._lessons.classes:
            raise TeachingError(f"there is no class {class_id}; it may have been erased")
        return self._lessons.classes[class_id]

    def _image(self, image_id: str) -> Image:
        if image_id not in self._images or image_id in self._removed:
            raise TeachingError("there is no such image; it may have been removed")
        return self._images[image_id]

    def _copy_of(self, image_id: str) -> Path:
        return copy_path(self.folder, image_id)

    def _record(self, change: str, **details: object) -> None:
        event = {"change": change, **details}
        self._journal.append(event)
        self._apply(event)

    def _apply(self, event: Event) -> None:
        match event["change"]:
            case "image":
                del event["change"]
                self._images[event["id"]] = Image(**event)
            case "remove_image":
                self._removed.add(event["image_id"])
            case _:
                self._lessons.replay(event)
