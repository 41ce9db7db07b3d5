"""What a project has been taught: its classes and clicks, the tree they give, and the way back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.learners.trees.incremental import IncrementalTree
from slickdetect.learners.trees.splits import NO_TEST
from slickdetect.pixels.classes import PixelClass
from slickdetect.pixels.journal import Event

Examples = list[list[float]]  # the features of each cell


@dataclass(frozen=True)
class Click:
    image_id: str
    column: int
    row: int
    class_id: int
    size: int
    examples: Examples  # They outlive the image, until the features change.


@dataclass(frozen=True)
class Erasure:
    class_id: int


Edit = Click | PixelClass | Erasure
_EDITS: dict[str, type[Edit]] = {"class": PixelClass, "erase": Erasure, "click": Click}


class Lessons:
    def __init__(self, feature_version: int) -> None:
        self.feature_version = feature_version  # of the clicks' examples
        self.edits: list[Edit] = []  # those not undone
        self.classes: dict[int, PixelClass] = {}
        self.clicks: list[Click] = []
        self._tree: IncrementalTree | None = None  # built when first asked for

    @property
    def teaching_clicks(self) -> list[Click]:
        """Without those that a change of features left with no examples."""
        return [click for click in self.clicks if click.examples]

    @property
    def clicks_not_undone(self) -> list[Click]:
        """With those of erased classes, which an undo may bring back."""
        return [edit for edit in self.edits if isinstance(edit, Click)]

    def replay(self, event: Event) -> None:
        """Takes any change in a journal but those to images."""
        match event.pop("change"):
            case "undo":
                self._undo()
            case "measure":
                measured = iter(with_examples(self.clicks_not_undone, event["examples"]))
                self.edits = [next(measured) if isinstance(edit, Click) else edit for edit in self.edits]
                self.feature_version, self._tree = event["feature_version"], None
                self._follow_edits()
            case change:
                self._apply(_EDITS[change](**event))

    def flat_tree(self) -> Array:
        """With class ids at its leaves. Needs one of `teaching_clicks`."""
        if self._tree is None:
            self._tree = _fitted(self.clicks)
        return _flattened(self._tree)

    def _apply(self, edit: Edit) -> None:
        match edit:
            case PixelClass():
                self.classes[edit.id] = edit
            case Erasure():
                del self.classes[edit.class_id]
                self.clicks = [click for click in self.clicks if click.class_id != edit.class_id]
                self._tree = None
            case Click():
                labels = [self.classes[edit.class_id].id] * len(edit.examples)
                self.clicks.append(edit)
                if self._tree is not None:
                    self._tree.add_many(edit.examples, labels)
        self.edits.append(edit)

    def _undo(self) -> None:
        edit = self.edits.pop()
        if isinstance(edit, Click):
            self.clicks.pop()
            if self._tree is not None:
                for example in edit.examples:
                    self._tree.remove(example, edit.class_id)
            return
        self._follow_edits()
        if isinstance(edit, Erasure):
            self._tree = None

    def _follow_edits(self) -> None:
        afresh = Lessons(self.feature_version)
        for edit in self.edits:
            afresh._apply(edit)
        self.classes, self.clicks = afresh.classes, afresh.clicks


def with_examples(clicks: Sequence[Click], examples: Sequence[Examples]) -> list[Click]:
    return [replace(click, examples=new) for click, new in zip(clicks, examples, strict=True)]


def flat_tree_of(clicks: Sequence[Click]) -> Array:
    """As `Lessons.flat_tree`, for any clicks."""
    return _flattened(_fitted(clicks))


def _fitted(clicks: Sequence[Click]) -> IncrementalTree:
    return IncrementalTree().fit(
        [example for click in clicks for example in click.examples],
        [click.class_id for click in clicks for _ in click.examples],
    )


def _flattened(grown: IncrementalTree) -> Array:
    snapshot = grown.snapshot()
    tree = snapshot.flat.copy()
    leaves = tree[:, 0] == NO_TEST
    tree[leaves, 1] = snapshot.classes[tree[leaves, 1].astype(np.intp)]
    return tree
