"""The incremental tree's nodes, and their revision by transposition.

Nothing here recurses: contradictory clicks can make a tree thousands of nodes deep.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from slickdetect.common.arrays import Floats
from slickdetect.learners.trees.orders import Counts, Order, partition, tally, with_change
from slickdetect.learners.trees.pool import Pool
from slickdetect.learners.trees.splits import NO_TEST, best_test

# Regrowing a subtree of this few examples costs less than carrying its pieces through transpositions.
_SMALL = 32


@dataclass(slots=True, eq=False, repr=False)
class Node:
    """A node is stale from a change of its examples until it has been given its best test again.

    Transposition leaves order and tallies for `revise` to fill in. Until then a node is not `is_sorted`,
    and only a leaf has an order: a single row, of its examples in no sequence.
    """

    order: Order
    feature: int = NO_TEST
    cut: float = 0.0
    children: tuple["Node", ...] = ()
    is_sorted: bool = False
    stale: bool = True
    tallies: Counts = field(init=False)
    # What virtual pruning worked out for this subtree, and under which classes and setting.
    summary_key: object = None
    bits: float = 0.0
    pruned: bool = False
    flat: Floats = field(init=False)

    def hold(self, order: Order, pool: Pool) -> None:
        self.order, self.is_sorted = order, True
        self.tallies = tally(order, pool.classes, pool.weights, len(pool.labels))

    def change(self, row: int, by: int, pool: Pool) -> None:
        """Gain (1) or lose (-1) an example."""
        self.order, self.tallies = with_change(self.order, self.tallies, pool.columns, pool.classes, row, by)
        self.stale = True

    @property
    def worth_keeping(self) -> bool:
        return bool(self.children) and (not self.is_sorted or self.order.shape[1] > _SMALL)


_UNKNOWN: Order = np.empty((0, 0), np.int32)


def walk(root: Node, enter: Callable[[Node], bool] = lambda node: True) -> Iterator[Node]:
    """Each node before its left and then its right subtree, leaving out subtrees not to `enter`."""
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if enter(node):
            yield node
            waiting += node.children[::-1]


def path(root: Node, x: list[float]) -> Iterator[Node]:
    """The nodes that one row of features passes, from the root to its leaf."""
    node = root
    yield node
    while node.children:
        node = node.children[x[node.feature] >= node.cut]
        yield node


def revise(root: Node, pool: Pool) -> None:
    """From the root down, give each stale node its best test. Clean subtrees are not visited."""
    for node in walk(root, lambda node: node.stale):
        feature, cut = best_test(node.order, node.tallies, pool.columns, pool.classes, pool.weights, 1, 0)
        if feature == NO_TEST:
            node.children = ()
        else:
            if not node.children:
                node.children = (Node(_UNKNOWN), Node(_UNKNOWN))
            elif (feature, cut) != (node.feature, node.cut):
                node.children = _install(node, feature, pool.columns[feature], cut)
            if not (node.children[0].is_sorted and node.children[1].is_sorted):
                orders = partition(node.order, pool.columns[feature], cut)
                for child, order in zip(node.children, orders, strict=True):
                    if not child.is_sorted:
                        child.hold(order, pool)
        node.feature, node.cut, node.stale, node.summary_key = feature, cut, False, None


def _install(root: Node, feature: int, values: Floats, cut: float) -> tuple[Node, ...]:
    """The two subtrees that `root` has once the new test is at its top.

    The test is installed in both children. Then parent and children swap tests, and the middle
    grandchildren swap places. A subtree that lies wholly on one side of the test moves untouched.
    """
    installed: list[tuple[Node | None, Node | None]] = []
    waiting = [(root, False)]
    while waiting:
        node, children_done = waiting.pop()
        if children_done:
            (right_under, right_over), (left_under, left_over) = installed.pop(), installed.pop()
            installed.append((_join(node, left_under, right_under), _join(node, left_over, right_over)))
        elif not (node.children or node.order.size):
            installed.append((None, None))
        elif node.is_sorted and values[node.order[feature, -1]] < cut:
            installed.append((node, None))
        elif node.is_sorted and values[node.order[feature, 0]] >= cut:
            installed.append((None, node))
        elif node.worth_keeping:
            waiting += ((node, True), (node.children[1], False), (node.children[0], False))
        else:
            under, over = partition(node.order[:1], values, cut)
            installed.append((_loose_leaf(under), _loose_leaf(over)))
    return tuple(side for side in installed[0] if side)


def _loose_leaf(rows: Order) -> Node | None:
    return Node(rows) if rows.size else None


def _join(test: Node, left: Node | None, right: Node | None) -> Node | None:
    """A stale node with the test of `test`. A test that no longer divides anything is dropped."""
    if left is None or right is None:
        return left or right
    if not (left.worth_keeping or right.worth_keeping):
        return _loose_leaf(np.concatenate((left.order[:1], right.order[:1]), axis=1))
    return Node(_UNKNOWN, test.feature, test.cut, (left, right))
