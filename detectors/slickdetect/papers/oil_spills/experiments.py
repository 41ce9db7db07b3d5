"""Tables 2 to 4 and the data of Figures 3 to 5, beside what the paper published."""

from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from slickdetect.errors import TrainingError
from slickdetect.evaluation.folds import random_folds
from slickdetect.evaluation.measures import Confusion
from slickdetect.evaluation.protocols import Evaluation, Progress, evaluate, evidence_by_folds
from slickdetect.evaluation.tables.table import Roles, Table, read_table
from slickdetect.learners import C45, Boosted, Learner, Linear, NearestNeighbour, Shrink

PUBLISHED_POSITIVES = (8, 4, 2, 6, 2, 4, 3, 5, 7)
PUBLISHED_NEGATIVES = (3, 180, 101, 129, 60, 70, 76, 80, 197)
NEGATIVES_SAMPLED = (50, 100, 200, 300, 450, 600, 750, 896)
_FEATURES = 49
_SAMPLINGS = 5


@dataclass(frozen=True)
class Accuracies:
    g_mean: float
    acc_pos: float
    acc_neg: float


@dataclass(frozen=True)
class Result:
    name: str
    ours: Evaluation
    published: Accuracies | None = None

    def to_dict(self) -> dict[str, Any]:
        ours = {**self.ours.confusion.to_dict(), "auc": self.ours.roc.auc, "intervals": self.ours.intervals}
        return {"name": self.name, "ours": ours, "published": self.published and asdict(self.published)}


@dataclass(frozen=True)
class Reproduction:
    seed: int
    positives: list[int]  # Table 2, by image
    negatives: list[int]
    table_3: list[Result]
    table_4: list[Result]
    without_serial: list[Result]
    imbalance: dict[str, list[Accuracies]]  # Figures 3 and 4: by learner, at each of NEGATIVES_SAMPLED

    def to_dict(self) -> dict[str, Any]:
        published = {"positives": PUBLISHED_POSITIVES, "negatives": PUBLISHED_NEGATIVES}
        curves = {
            name: [
                {"negatives": n, **asdict(point)} for n, point in zip(NEGATIVES_SAMPLED, curve, strict=True)
            ]
            for name, curve in self.imbalance.items()
        }
        return {
            "seed": self.seed,
            "table_2": {
                "ours": {"positives": self.positives, "negatives": self.negatives},
                "published": published,
            },
            "table_3": [result.to_dict() for result in self.table_3],
            "table_4": [result.to_dict() for result in self.table_4],
            "without_column_1": [result.to_dict() for result in self.without_serial],
            "figures_3_and_4": curves,
            "figure_5": {result.name: result.ours.roc.points() for result in self.table_4},
        }


def read_paper_table(path: Path) -> Table:
    """Raises TrainingError unless its size and its count of spills are the paper's."""
    table = read_table(path, Roles(batch_restart="1"))
    shape = (sum(PUBLISHED_POSITIVES) + sum(PUBLISHED_NEGATIVES), _FEATURES)
    if table.X.shape != shape or table.positive.sum() != sum(PUBLISHED_POSITIVES):
        raise TrainingError(
            f"{path} is not the paper's table: it has {len(table.X)} rows, {table.X.shape[1]} features and "
            f"{table.positive.sum()} spills, not {shape[0]}, {shape[1]} and {sum(PUBLISHED_POSITIVES)}"
        )
    if len(np.unique(np.asarray(table.batches))) != len(PUBLISHED_POSITIVES):
        raise TrainingError(f"{path} is sorted or shuffled: column 1 must start again at each of 9 images")
    return table


def reproduce(table: Table, seed: int, progress: Progress) -> Reproduction:
    """Runs every experiment on the paper's table."""
    plain = {"C4.5": C45(select=False), "1-NN": NearestNeighbour(select=False), "SHRINK": Shrink()}
    selecting = {"C4.5": C45(seed=seed), "1-NN": NearestNeighbour(seed=seed)}
    everyone = {"SHRINK": Shrink(), **selecting, "linear": Linear(), "boosted": Boosted(seed)}
    steps, done = 4 + len(everyone) + len(plain) * len(NEGATIVES_SAMPLED), count()

    def run(learner: Learner, protocol: str, first_column: int = 0) -> Evaluation:
        progress(next(done), steps)
        X = table.X[:, first_column:]
        return evaluate(learner, X, table.positive, table.batches, protocol=protocol, seed=seed)

    def sampled(learner: Learner, negatives: int) -> Accuracies:
        progress(next(done), steps)
        return _with_fewer_negatives(learner, table, negatives, seed)

    image = np.asarray(table.batches) - 1
    return Reproduction(
        seed=seed,
        positives=np.bincount(image, table.positive).astype(int).tolist(),
        negatives=np.bincount(image, ~table.positive).astype(int).tolist(),
        table_3=[
            Result("C4.5", run(selecting["C4.5"], "cv"), Accuracies(0.811, 0.760, 0.866)),
            Result("1-NN", run(selecting["1-NN"], "cv"), Accuracies(0.672, 0.540, 0.834)),
        ],
        table_4=[
            Result("CV", run(Shrink(), "cv"), Accuracies(0.709, 0.825, 0.609)),
            Result("LOBO", run(Shrink(), "lobo"), Accuracies(0.625, 0.781, 0.501)),
        ],
        without_serial=[Result(name, run(learner, "lobo", 1)) for name, learner in everyone.items()],
        imbalance={name: [sampled(learner, n) for n in NEGATIVES_SAMPLED] for name, learner in plain.items()},
    )


def _with_fewer_negatives(learner: Learner, table: Table, negatives: int, seed: int) -> Accuracies:
    """Ten-fold cross-validation on all spills and a random sample of look-alikes, for five samples."""
    random, runs = np.random.default_rng([seed, negatives]), []
    for _ in range(_SAMPLINGS):
        rows = table.positive.copy()
        rows[random.choice(np.flatnonzero(~table.positive), negatives, replace=False)] = True
        positive = table.positive[rows]
        evidence = evidence_by_folds(learner, table.X[rows], positive, [random_folds(positive, random)])
        runs.append(Confusion.of(positive, evidence[0] > learner.textbook_threshold))
    acc_pos, acc_neg = np.mean([(run.acc_pos, run.acc_neg) for run in runs], axis=0).tolist()
    return Accuracies((acc_pos * acc_neg) ** 0.5, acc_pos, acc_neg)
