"""A taught tree with its classes, and its file: versioned JSON that is checked when read."""

from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import orjson
from blake3 import blake3

from slickdetect.common.arrays import Array
from slickdetect.common.files import replacing
from slickdetect.errors import SceneError
from slickdetect.learners.stored import field, load, numbers, require
from slickdetect.learners.trees.splits import NO_TEST
from slickdetect.pixels.classes import PixelClass, check_distinct
from slickdetect.pixels.features import FEATURE_NAMES, FEATURE_VERSION
from slickdetect.pixels.surface import Kind, Surface

_FORMAT = "slickwatch-pixel-classifier"
_VERSION = 1
_MAX_FILE_MB = 16


@dataclass(frozen=True, kw_only=True, eq=False)
class Classifier:
    """Never changes, so it may be used in any thread while teaching goes on."""

    kind: Kind
    classes: tuple[PixelClass, ...]
    tree: Array  # flat, as in learners.trees.flat; a leaf answers a class's id
    cell_m: tuple[float, float]  # the smallest and largest cells that it was taught on

    @cached_property
    def id(self) -> str:
        return blake3(orjson.dumps(self.to_dict())).hexdigest(8)

    @property
    def node_count(self) -> int:
        return len(self.tree)

    @property
    def features_used(self) -> list[str]:
        return [name for index, name in enumerate(FEATURE_NAMES[self.kind]) if index in self.tree[:, 0]]

    @property
    def classes_answered(self) -> list[PixelClass]:
        answers = self.tree[self.tree[:, 0] == NO_TEST, 1]
        return [each for each in self.classes if each.id in answers]

    def check_kind(self, surface: Surface) -> None:
        if surface.kind is not self.kind:
            raise SceneError(f"this is a {surface.kind}, and the classifier was taught on {self.kind}s")

    def to_dict(self) -> dict[str, Any]:
        """A test comes before the nodes for values under its cut, and those before the rest."""
        names = FEATURE_NAMES[self.kind]
        return {
            "format": _FORMAT,
            "version": _VERSION,
            "feature_version": FEATURE_VERSION,
            "kind": self.kind.value,
            "cell_m": list(self.cell_m),
            "classes": [asdict(each) for each in self.classes],
            "nodes": [
                {"class": int(value)}
                if feature == NO_TEST
                else {"feature": names[int(feature)], "cut": value}
                for feature, value, _ in self.tree.tolist()
            ],
        }

    @classmethod
    def from_dict(cls, state: Any) -> Self:
        require(isinstance(state, dict) and state.get("format") == _FORMAT, "it is not a pixel classifier")
        for key, ours in (("version", _VERSION), ("feature_version", FEATURE_VERSION)):
            theirs = field(state, key, int)
            require(theirs == ours, f"its {key} is {theirs}, not {ours}: upgrade slickwatch")
        require(field(state, "kind", str) in tuple(Kind), f"its kind is none of {', '.join(Kind)}")
        kind = Kind(state["kind"])
        classes = tuple(
            PixelClass(
                field(c, "id", int), field(c, "name", str), field(c, "colour", str), field(c, "mute", bool)
            )
            for c in _objects(state, "classes")
        )
        check_distinct(classes)
        smallest, largest = numbers(state, "cell_m", 2).tolist()
        require(0 < smallest <= largest, "'cell_m' must be a range of sizes")
        tree = _flat_tree(_objects(state, "nodes"), FEATURE_NAMES[kind], {each.id for each in classes})
        return cls(kind=kind, classes=classes, tree=tree, cell_m=(smallest, largest))

    def save(self, path: Path) -> None:
        with replacing(path) as partial:
            partial.write_bytes(orjson.dumps(self.to_dict(), option=orjson.OPT_INDENT_2) + b"\n")


def load_classifier(path: Path) -> Classifier:
    return load(path, "classifier", Classifier.from_dict, _MAX_FILE_MB)


def _objects(state: dict[str, Any], key: str) -> list[dict[str, Any]]:
    entries = field(state, key, list)
    require(all(isinstance(entry, dict) for entry in entries), f"{key!r} must hold only objects")
    return entries


def _flat_tree(nodes: list[dict[str, Any]], names: tuple[str, ...], class_ids: set[int]) -> Array:
    tree = np.zeros((len(nodes), 3))
    subtree_sizes: list[int] = []
    for index, node in reversed(list(enumerate(nodes))):
        if "class" in node:
            require(field(node, "class", int) in class_ids, f"node {index} answers an unknown class")
            tree[index] = NO_TEST, node["class"], 0
            subtree_sizes.append(1)
        else:
            require(field(node, "feature", str) in names, f"node {index} tests an unknown feature")
            require(len(subtree_sizes) >= 2, "its nodes do not form a tree")
            left, right = subtree_sizes.pop(), subtree_sizes.pop()
            tree[index] = names.index(node["feature"]), field(node, "cut", float), left + 1
            subtree_sizes.append(1 + left + right)
    require(len(subtree_sizes) == 1, "its nodes do not form a tree")
    return tree
