"""Measures what labels from a new sea area are worth, against the same model without them.

Usage: python -m benchmarks.label_worth DATA [--seeds N] [LEARNER ...]   (DATA holds chips/ and outlines/)

Each sea area of the shipped examples plays the new one in turn: the learner is fitted without it, and its
chips' features come from a network that never saw it. Labels are drawn from half of its groups of overlapping
chips and go through the gate. Whichever model is then deployed is tested on the other half.
Then the same with the spills of another data set, which trained nothing.
"""

import argparse
import csv
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from slickdetect.detection import detect_scene
from slickdetect.evaluation.measures import Roc
from slickdetect.model import DEFAULT_MODEL
from slickdetect.training.candidate import corrected
from slickdetect.training.examples import Examples
from slickdetect.training.fitting import fit_model
from slickdetect.training.gate import Incumbent, judge, scores_of
from slickdetect.training.holding_out import split, too_few
from slickdetect.training.reference import reference_scores
from slickwatch.labels.examples import Bag, examples_of

# None is the model's default.
THETAS = (None, 0.9)
CASES = [
    *(("mixed", count) for count in (0, 30, 100, 300)),
    *(("no oil", count) for count in (30, 100, 300)),
    ("worst no oil", 30),
    *((kind, count) for kind in ("shuffled", "inverted") for count in (30, 100)),
    ("oil denied", 50),
]


class NewArea:
    """A sea area's chips as scenes to label, and a model that has never seen it."""

    def __init__(self, chips_folder, area, learner):
        with (chips_folder / "labels.csv").open() as file:
            group_of = {Path(row["file"]).stem: row["overlap_group"] for row in csv.DictReader(file)}
        shipped = Examples.load()
        self.elsewhere, chips = shipped.select(shipped.batch != area), shipped.select(shipped.batch == area)
        self.chips = replace(chips, is_reference=~chips.is_reference, is_verdict=chips.is_reference)
        self.groups = np.array([group_of[name] for name in chips.names])
        self.stranger = fit_model(learner, self.elsewhere)

    def draw(self, kind, count, seed):
        """Up to `count` labels on whole chips, and the chips to test on, which overlap none of those."""
        random, chips = np.random.default_rng(seed), self.chips
        groups = np.unique(self.groups)
        offered = np.isin(self.groups, random.permutation(groups)[: len(groups) // 2])
        order = random.permutation(len(offered))
        if kind == "worst no oil":
            order = np.argsort(-chips.best(scores_of(self.stranger, chips)))
        suits = ~chips.is_oil if "no oil" in kind else chips.is_oil if kind == "oil denied" else True
        # A chip is a scene, and a new id deals it to the gate's quarter afresh.
        scenes = replace(chips, batch=np.char.add(chips.names, str(seed)))
        labels = scenes.select(np.isin(range(len(order)), order[(offered & suits)[order]][:count]))
        if kind in ("shuffled", "inverted", "oil denied"):
            said = random.permutation(labels.is_oil) if kind == "shuffled" else ~labels.is_oil
            labels = replace(labels, is_oil=said)
        return labels, chips.select(~offered)


def retrain(incumbent, labels):
    """The model that is deployed after a run, and whether the gate passed it; None with too few labels."""
    training, held_out = split(labels)
    if too_few(training, held_out, alone=False):
        return incumbent.model, None
    candidate = corrected(incumbent.model.name, training, incumbent)
    passed = judge(incumbent, candidate, held_out, examples_of([])).passed
    return candidate.model if passed else incumbent.model, passed


def other_spills(folder, model):
    """The first and the second half of the oil chips in a folder. Their scenes are not recorded."""
    paths = sorted(folder.glob("*.jpg"))
    bags = [Bag(path.stem, path.stem, True, detect_scene(path, model).regions.features) for path in paths]
    return bags[: len(bags) // 2], bags[len(bags) // 2 :]


def counts(model, chips, theta):
    """Oil chips, those found, no-oil chips, those that alert, and the ROC area."""
    scores = np.maximum(chips.best(scores_of(model, chips)), 0)
    alerts, is_oil = scores > (theta or model.default_theta), chips.is_oil
    return (
        is_oil.sum(),
        alerts[is_oil].sum(),
        (~is_oil).sum(),
        alerts[~is_oil].sum(),
        Roc.of(is_oil, scores).auc,
    )


def outcome_of(areas, kind, count, theta, seeds):
    """Cells of the table: how often the gate promotes, and the figures of what is then deployed."""
    rows, decisions = [], []
    for area, seed in product(areas, range(seeds)):
        labels, tested = area.draw(kind, count, seed)
        model, passed = retrain(Incumbent(area.stranger, area.elsewhere, theta), labels)
        rows.append(counts(model, tested, theta))
        decisions += [] if passed is None else [passed]
    oil, found, no_oil, alerting, roc_area = np.mean(rows, axis=0)
    promoted = f"{sum(decisions)} of {len(decisions)}" if decisions else "-"
    return f"{promoted} | {found / oil:.1%} | {alerting / no_oil:.2%} | {roc_area:.4f}"


def measure_areas(areas, seeds):
    titles = [f"Promoted at {theta or 'the default'} | Recall | False alarms | AUC" for theta in THETAS]
    print(f"| Labels | {' | '.join(titles)} |\n{'|---' * (1 + 4 * len(THETAS))}|")
    for kind, count in CASES:
        cells = [outcome_of(areas, kind, count, theta, seeds) for theta in THETAS]
        print(f"| {f'{count} {kind}' if count else 'None'} | {' | '.join(cells)} |", flush=True)


def measure_other_spills(folder, incumbent):
    print("| Chips | Oil labels | Promoted | Recall | Shipped no-oil chips alerting |\n|---|---|---|---|---|")
    for name in ("sentinel", "palsar"):
        offered, others = other_spills(folder / name, incumbent.model)
        tested = examples_of(others)
        for count in (0, 40, len(offered)):
            model, passed = retrain(incumbent, examples_of(offered[:count]))
            recall = np.mean(tested.best(scores_of(model, tested)) > model.default_theta)
            rate = np.mean(reference_scores(model)[1] > model.default_theta)
            promoted = {True: "yes", False: "no", None: "-"}[passed]
            print(f"| {name} | {count} | {promoted} | {recall:.0%} | {rate:.1%} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("learners", nargs="*", default=[DEFAULT_MODEL])
    parser.add_argument("--seeds", type=int, default=5)
    arguments, shipped = parser.parse_intermixed_args(), Examples.load()
    for learner in arguments.learners:
        names = np.unique(shipped.batch[shipped.is_reference])
        areas = [NewArea(arguments.data / "chips", name, learner) for name in names]
        print(f"\n{learner}\n")
        measure_areas(areas, arguments.seeds)
        print()
        measure_other_spills(arguments.data / "outlines", Incumbent(fit_model(learner, shipped), shipped))


if __name__ == "__main__":
    main()
