"""What a project has been taught: its classes and clicks, the tree they give, and the way back."""

from dataclasses import dataclass

import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.learners.trees.incremental import IncrementalTree
from slickdetect.learners.trees.splits import NO_TEST
from slickdetect.pixels.classes import PixelClass


@dataclass(frozen=True)
class Click:
    image_id: str
    column: int
    row: int
    class_id: int
    size: int
    examples: list[list[float]]  # the features of each cell, which outlive the image


@dataclass(frozen=True)
class Erasure:
    class_id: int


Edit = Click | PixelClass | Erasure


class Lessons:
    def __init__(self) -> None:
        self.edits: list[Edit] = []  # those not undone
        self.classes: dict[int, PixelClass] = {}
        self.clicks: list[Click] = []
        self._tree: IncrementalTree | None = None  # built when first asked for

    def apply(self, edit: Edit) -> None:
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

    def undo(self) -> Edit:
        edit = self.edits.pop()
        if isinstance(edit, Click):
            self.clicks.pop()
            if self._tree is not None:
                for example in edit.examples:
                    self._tree.remove(example, edit.class_id)
            return edit
        before = Lessons()
        for earlier in self.edits:
            before.apply(earlier)
        self.classes, self.clicks = before.classes, before.clicks
        if isinstance(edit, Erasure):
            self._tree = None
        return edit

    def flat_tree(self) -> Array:
        """With class ids at its leaves. Needs a click."""
        if self._tree is None:
            self._tree = IncrementalTree().fit(
                [example for click in self.clicks for example in click.examples],
                [click.class_id for click in self.clicks for _ in click.examples],
            )
        snapshot = self._tree.snapshot()
        tree = snapshot.flat.copy()
        leaves = tree[:, 0] == NO_TEST
        tree[leaves, 1] = snapshot.classes[tree[leaves, 1].astype(np.intp)]
        return tree
