"""ITI, the incremental tree inducer (Utgoff, Berkman & Clouse 1997)."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from slickdetect.common.arrays import Floats
from slickdetect.errors import ModelError
from slickdetect.learners import stored
from slickdetect.learners.base import ExamplesError, NotFittedError, as_matrix, per_row
from slickdetect.learners.trees.flat import answers, flat_branch, flat_leaf
from slickdetect.learners.trees.nodes import Node, path, revise, walk
from slickdetect.learners.trees.orders import sort_rows
from slickdetect.learners.trees.pool import Label, Pool
from slickdetect.learners.trees.splits import NO_TEST

_VERSION = 1


@dataclass(frozen=True, eq=False)
class TreeSnapshot:
    """A tree as it was at one moment: small, picklable, and safe to use while the tree changes."""

    flat: Floats
    classes: NDArray[Any]
    n_features: int

    @property
    def node_count(self) -> int:
        return len(self.flat)

    @property
    def features_used(self) -> list[int]:
        return sorted({int(feature) for feature in self.flat[:, 0]} - {NO_TEST})

    def predict_index(self, X: ArrayLike) -> NDArray[np.intp]:
        """For each row, the place of its class in `classes`. Contiguous float32 is read without a copy."""
        single = isinstance(X, np.ndarray) and np.can_cast(X.dtype, np.float32)
        matrix = as_matrix(X, self.n_features, np.float32 if single else np.float64)
        found: Floats = answers(self.flat, np.ascontiguousarray(matrix))
        return found.astype(np.intp)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        return self.classes.take(self.predict_index(X))


class IncrementalTree:
    """A tree of many classes that is revised, not rebuilt, when an example comes or goes.

    Any order of additions and removals gives the tree that `fit` builds from the examples that remain.
    Pruning is virtual: the whole tree is kept, and with `prune`, which may be changed at any time, a
    node answers as a leaf where that describes its examples in fewer bits.
    """

    def __init__(self, prune: bool = False) -> None:
        self.prune = prune
        self._root: Node | None = None
        self._pool = Pool(0)

    def __len__(self) -> int:
        return self._root.order.shape[1] if self._root else 0

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Forget all examples and build the tree of these in one go."""
        root, pool = None, Pool(0)
        if np.size(y) or np.size(X):
            matrix = as_matrix(X)
            pool = Pool(matrix.shape[1])
            pool.add(matrix, per_row(y, "y", len(matrix)).tolist())
            root = Node(sort_rows(pool.columns[:, : len(matrix)]))
            root.hold(root.order, pool)
            revise(root, pool)
        self._root, self._pool = root, pool
        return self

    def add(self, x: ArrayLike, label: Label) -> Self:
        return self.add_many(np.reshape(x, (1, -1)), [label])

    def add_many(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Add a few examples, such as a 3x3 click, and revise once."""
        if self._root is None:
            return self.fit(X, y)
        matrix = as_matrix(X, len(self._pool.columns))
        rows = self._pool.add(matrix, per_row(y, "y", len(matrix)).tolist())
        for row, x in zip(rows, matrix.tolist(), strict=True):
            for node in path(self._root, x):
                node.change(row, 1, self._pool)
        revise(self._root, self._pool)
        return self

    def remove(self, x: ArrayLike, label: Label) -> Self:
        """Take out one example equal to this. It is an error if there is none."""
        pool, rows = self._pool, np.empty(0, np.int32)
        if self._root and label in pool.labels:
            (example,) = as_matrix(np.reshape(x, (1, -1)), len(pool.columns))
            nodes = list(path(self._root, example.tolist()))
            rows = nodes[-1].order[0]
            same_class = pool.classes[rows] == pool.labels.index(label)
            rows = rows[same_class & (example == pool.columns[:, rows].T).all(axis=1)]
        if not len(rows):
            raise ExamplesError(f"the tree holds no such example of class {label!r}")
        if len(self) == 1:
            return self.fit([], [])
        for node in nodes:
            node.change(int(rows[0]), -1, pool)
        pool.release(int(rows[0]))
        revise(nodes[0], pool)
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The commonest class of each row's leaf; of equally common ones, the least."""
        return self.snapshot().predict(X)

    def snapshot(self) -> TreeSnapshot:
        if self._root is None:
            raise NotFittedError("the tree has no examples yet")
        classes = self._classes(self._root)
        key = (self.prune, tuple(classes.values()))
        for node in reversed(list(walk(self._root, lambda node: node.summary_key != key))):
            self._summarise(node, key[1])
            node.summary_key = key
        return TreeSnapshot(self._root.flat, np.array(list(classes)), len(self._pool.columns))

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON types, the same for the same examples. A node comes before its subtrees, left first."""
        nodes: list[dict[str, Any]] = []
        classes = self._classes(self._root) if self._root else {}
        if self._root:
            self.snapshot()
            for node in walk(self._root):
                content: dict[str, Any] = {"feature": node.feature, "cut": node.cut, "pruned": node.pruned}
                if not node.children:
                    content = {"examples": self._examples(node)}
                nodes.append({"counts": _counts(node, tuple(classes.values())), **content})
        return {"version": _VERSION, "prune": self.prune, "classes": list(classes), "nodes": nodes}

    @classmethod
    def from_dict(cls, state: Mapping[str, Any]) -> Self:
        """Built anew from the stored examples, which alone decide the tree."""
        version = stored.field(state, "version", int)
        stored.require(version == _VERSION, f"the tree has format version {version}: upgrade slickwatch")
        try:
            examples = [example for node in state["nodes"] for example in node.get("examples", ())]
            X, y = [x for x, _ in examples], [label for _, label in examples]
            return cls(stored.field(state, "prune", bool)).fit(X, y)
        except (KeyError, TypeError, ValueError, AttributeError):
            raise ModelError("the tree's examples are damaged") from None

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_dict, (self.to_dict(),)  # pickle would recurse down the nodes

    def _classes(self, root: Node) -> dict[Label, int]:
        """The labels now present, in order, with their numbers in the pool."""
        present = np.flatnonzero(root.tallies[0, -1]).tolist()
        return dict(sorted((self._pool.labels[number], number) for number in present))

    def _examples(self, leaf: Node) -> list[list[Any]]:
        rows, pool = leaf.order[0], self._pool
        pairs = zip(pool.columns[:, rows].T.tolist(), pool.classes[rows].tolist(), strict=True)
        return sorted([x, pool.labels[number]] for x, number in pairs)

    def _summarise(self, node: Node, classes: tuple[int, ...]) -> None:
        """Work out a node's description length and flat form from those of its children."""
        counts = _counts(node, classes)
        size, commonest = sum(counts), max(counts)
        exception_bits = math.log2(size * max(len(classes) - 1, 1))
        node.bits, node.pruned = 1 + math.log2(len(classes)) + (size - commonest) * exception_bits, False
        if node.children:
            left, right = node.children
            possible_tests = len(node.order) * (size - 1)
            bits = 1 + math.log2(possible_tests) + left.bits + right.bits
            node.bits, node.pruned = min(node.bits, bits), self.prune and node.bits <= bits
        if node.children and not node.pruned:
            node.flat = flat_branch(node.feature, node.cut, left.flat, right.flat)
        else:
            node.flat = flat_leaf(counts.index(commonest))


def _counts(node: Node, classes: tuple[int, ...]) -> list[int]:
    """A clean node has no count yet for a class that came after it."""
    counts = node.tallies[0, -1].tolist()
    return [counts[number] if number < len(counts) else 0 for number in classes]
