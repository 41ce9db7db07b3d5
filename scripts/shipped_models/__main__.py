"""Trains everything in slickdetect/shipped from the labelled chips, and measures it with sea areas held out.

Usage: python -m scripts.shipped_models CHIPS [--seed N]   (needs the `train` extra)

A network is trained without each fold, so that the learners are fitted on logits as unsure as they will be
on new seas. To measure a fold, its learner is fitted on logits from networks that lack that fold as well.
"""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import combinations
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import torch
from rich.progress import track

from scripts.shipped_models import network
from scripts.shipped_models.bags import FOLDS, SIMULATED, make_bags
from scripts.shipped_models.figures import chip_figures
from slickdetect.model import SHIPPED_FOLDER, SHIPPED_MODELS
from slickdetect.model.networks import networks_in
from slickdetect.regions.appearance import APPEARANCE_NAMES, DISMISSED_BELOW, blend
from slickdetect.regions.features import FEATURE_NAMES, FEATURE_VERSION, feature_rows
from slickdetect.training.examples import Examples
from slickdetect.training.fitting import fit_learner, fit_model

VARIANTS, SIMULATED_SCENES, STEPS = 15, 5000, 2400
# The learners see few simulated examples, or those would outvote the real ones.
SIMULATED_EVERY = 10
CREDIT = (
    'CSIRO "Sentinel-1 SAR image dataset of oil- and non-oil features", curated and labelled by '
    "D. Blondeau-Patissier, T. Schroeder, F. Diakogiannis and Z. Li (2022), doi:10.25919/4v55-dn16. "
    "Contains modified Copernicus Sentinel data 2015-2022."
)

_stack: network.Stack  # inherited by forked workers: it holds gigabytes of patches


def logits_without(held_out, wanted, seed, out):
    """The wanted regions' logits from networks that lack some folds. Those that lack none are saved."""
    torch.set_num_threads(1)
    used = ~np.isin(_stack.folds, held_out)
    screen = network.train_screen(_stack, used, seed)
    with torch.no_grad():
        logits = np.repeat(screen(_stack.features).numpy(), len(APPEARANCE_NAMES), axis=1)
    appearance = network.train_appearance(_stack, used, logits[:, 0], seed, STEPS)
    passed = np.flatnonzero(wanted & (logits[:, 0] > DISMISSED_BELOW))
    logits[passed, 2:] = network.judge(appearance, _stack, passed)
    if not held_out:
        network.export(screen, appearance, _stack, out / "screen.onnx", out / "appearance.onnx")
    return blend(logits)


def tables(bags, seed, out):
    """The examples for the shipped models (under None), and those for measuring each fold."""
    global _stack
    _stack = network.Stack.of(bags)
    is_chip, owners = np.array([bag.is_original for bag in bags]), _stack.owners()
    kept = is_chip | ((_stack.folds == SIMULATED) & (np.arange(len(bags)) % SIMULATED_EVERY == 0))
    omissions = [folds for count in range(3) for folds in combinations(sorted(FOLDS), count)]
    with ProcessPoolExecutor(os.cpu_count(), get_context("fork")) as pool:
        trained = {folds: pool.submit(logits_without, folds, kept[owners], seed, out) for folds in omissions}
        logits = {folds: trained[folds].result() for folds in track(omissions, "Networks")}

    def table(tested):
        chosen = np.zeros_like(logits[()])
        for fold in (*FOLDS, SIMULATED):
            rows = (_stack.folds == fold)[owners]
            chosen[rows] = logits[tuple(sorted({fold, tested} & set(FOLDS)))][rows]
        return Examples(
            feature_names=FEATURE_NAMES,
            feature_version=FEATURE_VERSION,
            features=feature_rows(_stack.features.numpy(), chosen),
            bag=owners,
            names=np.array([bag.name for bag in bags]),
            is_oil=_stack.is_oil,
            batch=_stack.folds,
            is_reference=is_chip,
            is_verdict=np.zeros(len(bags), bool),
        ).select(kept)

    return {tested: table(tested) for tested in (None, *FOLDS)}


def ship(chips, examples, seed, out):
    examples[None].save(out / "examples.npz")
    for name in SHIPPED_MODELS:
        model, evidence = fit_model(name, examples[None], seed), np.zeros(len(examples[None].is_oil))
        for fold in FOLDS:
            table = examples[fold]
            learner = fit_learner(name, table.select(table.batch != fold), seed)
            evidence[table.batch == fold] = table.best(learner.decision_function(table.features))[
                table.batch == fold
            ]
        evidence = evidence[examples[None].is_reference]
        figures = chip_figures(
            chips, np.where(evidence > -np.inf, model.scale(evidence), 0), model.default_theta, seed
        )
        card = {
            "data": f"{len(chips):,} real chips, with simulated examples that count in no figure",
            "credit": CREDIT,
            "licence": "CC BY-SA 4.0",
            "seed": seed,
            "protocol": f"{', '.join(FOLDS)} held out in turn; a figure is followed by its 95% interval",
            "figures": figures,
        }
        replace(model, card=card, networks=networks_in(out)).save(out / f"{name}.json")
        print(f"{name}: default theta {model.default_theta:.4f}")
        for subset, values in figures.items():
            print(f"  {subset:13}", values)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("chips", type=Path, help="the folder with labels.csv")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=SHIPPED_FOLDER)
    arguments = parser.parse_args()
    bags = make_bags(arguments.chips, VARIANTS, SIMULATED_SCENES, arguments.seed, os.cpu_count())
    examples = tables(bags, arguments.seed, arguments.out)
    ship([bag for bag in bags if bag.is_original], examples, arguments.seed, arguments.out)


if __name__ == "__main__":
    main()
