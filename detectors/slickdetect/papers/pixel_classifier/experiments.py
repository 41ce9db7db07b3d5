"""Learning curves for each way of choosing pixels, and batch training.

The paper's teacher was a person. Ours is simulated: it sees a random sample of the labelled pixels, a new
one each run, and clicks a typical pixel of the commonest mistake. No scored pixel is ever trained on.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from slickdetect.common.arrays import Array
from slickdetect.errors import UsageError
from slickdetect.learners.trees.incremental import IncrementalTree, TreeSnapshot
from slickdetect.papers.pixel_classifier.truth import UNLABELLED
from slickdetect.pixels.features import FEATURE_NAMES, Cells
from slickdetect.pixels.surface import Surface

CLICKS = 100
BATCH_PIXELS = 16_916  # as in the paper
_SCORED_PIXELS = 20_000
_SEEN_PIXELS = 4_000
_LEAST_PIXELS = 200
_AROUND = np.arange(-1, 2)


@dataclass(frozen=True)
class Outcome:
    """Means over the runs. For a curve each holds a value for every click; for batch training, one."""

    accuracy: list[float]
    margin: list[float]  # half the width of the accuracy's 95% confidence interval
    examples: list[float]
    nodes: list[float]
    features: list[float]


@dataclass(frozen=True)
class Reproduction:
    outcomes: dict[str, Outcome]  # by the names in CHOOSERS, then "batch" and "batch_pruned"
    runs: int
    seed: int
    scored_pixels: int
    feature_names: tuple[str, ...]


@dataclass(frozen=True)
class _Sample:
    rows: Array
    columns: Array
    X: Array
    y: Array


def _typical_mistake(seen: _Sample, answers: Array, random: np.random.Generator) -> int | None:
    wrong = np.flatnonzero(answers != seen.y)
    if not len(wrong):
        return None
    confusions = seen.y[wrong] * 256 + answers[wrong] + 1
    alike = wrong[confusions == np.bincount(confusions).argmax()]
    X = seen.X[alike]
    distances = np.abs(X - np.median(X, axis=0)) / (X.std(axis=0) + 1e-9)
    return int(alike[distances.sum(axis=1).argmin()])


def _any_of_any_class(seen: _Sample, answers: Array, random: np.random.Generator) -> int | None:
    return int(random.choice(np.flatnonzero(seen.y == random.choice(np.flatnonzero(np.bincount(seen.y))))))


def _any_mistake(seen: _Sample, answers: Array, random: np.random.Generator) -> int | None:
    wrong = np.flatnonzero(answers != seen.y)
    return int(random.choice(wrong)) if len(wrong) else None


CHOOSERS = {
    "teacher": _typical_mistake,
    "teacher_3x3": _typical_mistake,
    "random": _any_of_any_class,
    "random_mistakes": _any_mistake,
}


def reproduce(
    surface: Surface,
    truth: Array,
    runs: int,
    seed: int,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Reproduction:
    """Teaches the classifiers `runs` times over, with a simulated teacher who knows `truth`."""
    random = np.random.default_rng(seed)

    def draw(labels: Array, places: Array, count: int) -> _Sample:
        chosen = random.choice(places, min(count, len(places)), replace=False)
        rows, columns = np.unravel_index(chosen, labels.shape)
        return _Sample(
            rows, columns, Cells(surface, columns, rows).features(), labels[rows, columns].astype(int)
        )

    labelled = np.flatnonzero(truth != UNLABELLED)
    if len(labelled) < _LEAST_PIXELS:
        raise UsageError(f"the mask labels {len(labelled)} pixels, and at least {_LEAST_PIXELS} are needed")
    scored = draw(truth, labelled, min(_SCORED_PIXELS, len(labelled) // 2))
    teachable = truth.copy()
    teachable[scored.rows, scored.columns] = UNLABELLED
    labelled = np.flatnonzero(teachable != UNLABELLED)

    records: dict[str, list[Array]] = {name: [] for name in CHOOSERS}
    for run in range(runs):
        progress(run, runs)
        seen = draw(teachable, labelled, _SEEN_PIXELS)
        for name, curves in records.items():
            curves.append(_curve(name, surface, teachable, seen, scored, random))
    batch = draw(teachable, labelled, BATCH_PIXELS)
    tree = IncrementalTree().fit(batch.X, batch.y)
    for name, tree.prune in (("batch", False), ("batch_pruned", True)):
        records[name] = [np.array([_assess(tree.snapshot(), len(tree), scored)])]
    outcomes = {name: _summarise(np.array(curves)) for name, curves in records.items()}
    return Reproduction(outcomes, runs, seed, len(scored.y), FEATURE_NAMES[surface.kind])


def _curve(
    name: str, surface: Surface, teachable: Array, seen: _Sample, scored: _Sample, random: np.random.Generator
) -> Array:
    tree, answers, points = IncrementalTree(), np.full(len(seen.y), UNLABELLED), []
    for _ in range(CLICKS):
        chosen = CHOOSERS[name](seen, answers, random)
        if chosen is not None:  # With no mistake left, the teacher rests.
            X = seen.X[chosen][None]
            if name == "teacher_3x3":
                rows = np.clip(seen.rows[chosen] + _AROUND, 0, teachable.shape[0] - 1)[:, None]
                columns = np.clip(seen.columns[chosen] + _AROUND, 0, teachable.shape[1] - 1)
                X = Cells(surface, columns, rows).features()[teachable[rows, columns] != UNLABELLED]
            snapshot = tree.add_many(X, [int(seen.y[chosen])] * len(X)).snapshot()
            answers, point = snapshot.predict(seen.X), _assess(snapshot, len(tree), scored)
        points.append(point)
    return np.array(points)


def _assess(tree: TreeSnapshot, examples: int, scored: _Sample) -> tuple[float, ...]:
    accuracy = float(np.mean(tree.predict(scored.X) == scored.y))
    return accuracy, examples, tree.node_count, len(tree.features_used)


def _summarise(records: Array) -> Outcome:
    """`records` is [run, click, figure]."""
    accuracy, examples, nodes, features = records.mean(axis=0).T.tolist()
    margin = 1.96 * records[..., 0].std(axis=0) / np.sqrt(max(len(records) - 1, 1))
    return Outcome(accuracy, margin.tolist(), examples, nodes, features)
