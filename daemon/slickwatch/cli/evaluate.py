"""`slickwatch evaluate`."""

import json
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from slickdetect.errors import UsageError
from slickdetect.learners import LEARNERS, make_learner
from slickwatch.cli import flags
from slickwatch.cli.columns import aligned
from slickwatch.cli.label_files import labelled_images, searched
from slickwatch.cli.opened import opened
from slickwatch.cli.terminal import Progress, tell
from slickwatch.home import Home
from slickwatch.settings import Settings, load_settings
from slickwatch.store.labels import Verdict
from slickwatch.text import counted

if TYPE_CHECKING:
    from slickdetect.evaluation.protocols import Evaluation
    from slickdetect.training.examples import Examples

_MOST_BATCHES_SHOWN = 30


class Protocol(StrEnum):
    LOBO = "lobo"
    CV = "cv"


def _column(meaning: str) -> Any:
    return typer.Option(metavar="COL", help=meaning, show_default=False)


def evaluate(
    context: typer.Context,
    table: Annotated[
        Path | None,
        typer.Argument(
            metavar="[TABLE|FOLDER]", help="A CSV file with a row for each example, or labelled images."
        ),
    ] = None,
    home: Annotated[
        str | None, typer.Option(metavar="DIR", help="Its settings, and its labels if no others are named.")
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(metavar="deployed|1nn|shrink|FILE", help="Run this finished model, end to end."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="With --model: write pictures of the mistakes here.")
    ] = None,
    theta: flags.Theta = None,
    workers: flags.Workers = None,
    learner: Annotated[
        str | None,
        typer.Option(metavar="|".join(LEARNERS), help="Without --model: what to fit. Default: shrink."),
    ] = None,
    protocol: Annotated[
        Protocol,
        typer.Option(case_sensitive=False, help="Leave one batch out, or 5 x 10-fold cross-validation."),
    ] = Protocol.LOBO,
    label: Annotated[str | None, _column("The class. Default: the last column.")] = None,
    positive: Annotated[
        str | None, typer.Option(metavar="VALUE", help="The label that means oil, if it is not obvious.")
    ] = None,
    batch: Annotated[str | None, _column("Names each row's image or area. Never a feature.")] = None,
    batch_restart: Annotated[str | None, _column("A batch starts where this column fails to rise.")] = None,
    drop: Annotated[
        list[str] | None, _column("Not a feature. Repeat it, or list several with commas.")
    ] = None,
    units: flags.Units = None,
    pixel_size: flags.PixelSize = None,
    land: flags.Land = None,
    seed: flags.Seed = 0,
    as_json: flags.AsJson = False,
) -> None:
    """Measure a finished model (--model), or else a newly fitted learner, on labelled examples.

    With --model it searches each scene as the service would. Without, it fits new learners to parts of the
    examples and counts at their textbook rule, which says nothing of the deployed model.

    COL is a column's name, or its number from 1.
    """
    if model is not None:
        if learner or label or positive or batch_restart or drop or protocol is not Protocol.LOBO:
            raise UsageError(
                "--model fits nothing, so it takes no --learner, --protocol, --label, --positive, "
                "--batch-restart or --drop"
            )
        from slickwatch.workers.process import use_one_thread_per_library

        use_one_thread_per_library()

        from slickwatch.cli.evaluate_model import measure_model

        measure_model(table, model, context.params, batch, out, as_json)
        return
    if out or theta or workers:
        raise UsageError("--out, --theta and --workers need --model")

    from slickdetect.evaluation import protocols
    from slickdetect.evaluation.tables.table import Roles, read_table

    unfitted = make_learner((learner or "shrink").lower(), seed)
    if table is None or table.is_dir():
        if label or positive or batch_restart or drop:
            raise UsageError("--label, --positive, --batch-restart and --drop are for a table of features")
        from slickdetect.training.bag_evaluation import evaluate_bags

        bags, notes = _labelled_bags(table, batch, load_settings(context.params))
        with Progress("folds") as progress:
            found = evaluate_bags(unfitted.name, bags, protocol, seed, progress.show)
        _show(found, unfitted.name, protocol, len(bags.feature_names), notes, as_json)
        return
    roles = Roles(label=label, positive=positive, batch=batch, batch_restart=batch_restart, drop=drop or ())
    examples = read_table(table, roles)
    if protocol is Protocol.LOBO and examples.batches is None:
        raise UsageError("leaving a batch out needs --batch or --batch-restart; or use --protocol cv")
    for note in examples.notes:
        tell(note)
    with Progress("folds") as progress:
        found = protocols.evaluate(
            unfitted,
            examples.X,
            examples.positive,
            examples.batches,
            protocol=protocol,
            seed=seed,
            progress=progress.show,
        )
    _show(found, unfitted.name, protocol, len(examples.feature_names), examples.notes, as_json)


def _labelled_bags(
    folder: Path | None, batch: str | None, settings: Settings
) -> "tuple[Examples, list[str]]":
    """A home's labels, or a folder's images. A batch is a scene, unless the images' table names others."""
    from slickwatch.labels.examples import Bag, examples_of, labelled_examples
    from slickwatch.labels.pixels import measure_again
    from slickwatch.settings.in_force import model_in_force
    from slickwatch.settings.of_home import settings_in_force

    if folder is None and settings.home is None:
        raise UsageError("name a table, a folder of labelled images, or a service's folder with --home")
    if folder is None or Home(folder).database.exists():
        with opened(str(folder or settings.home)) as (store, home):
            networks = model_in_force(settings_in_force(store, home))[0].networks
            left_out, noun = measure_again(store, networks), "label"
            examples = labelled_examples(store, networks)
    else:
        images, bags = labelled_images(folder, "evaluate", batch), []
        left_out, noun = len(images), "image"
        for image, entries in searched(images, settings.detection_options()):
            left_out -= 1
            bags += [
                Bag(
                    image.name,
                    image.batch or measured.place.scene_id,
                    opinion.verdict == Verdict.OIL,
                    features,
                )
                for measured, opinion, *_ in entries
                if opinion.verdict != Verdict.UNSURE and (features := measured.features) is not None
            ]
        examples = examples_of(bags)
    notes = [f"Left out {counted(left_out, noun)} that cannot be measured."] if left_out else []
    for note in notes:
        tell(note)
    return examples, notes


def _show(
    found: "Evaluation", learner: str, protocol: str, features: int, notes: list[str], as_json: bool
) -> None:
    about = {"measured": "learner", "learner": learner, "protocol": protocol, "features": features}
    if as_json:
        print(json.dumps(about | found.to_dict() | {"notes": notes}))
    else:
        print(f"A newly fitted {learner} learner on {counted(features, 'feature')}, not the deployed model.")
        print("To measure that on labelled scenes, add --model deployed.\n")
        print(describe_evaluation(found))


def describe_evaluation(found: "Evaluation") -> str:
    """An evaluation's method and figures as tables for the terminal."""
    counts, batches, runs = found.confusion, found.by_batch, len(found.evidence)
    method = f"{len(batches):,} batches held out whole, in {found.folds} folds"
    if runs > 1:
        method = f"{runs} x {found.folds}-fold cross-validation, counts summed (it ignores batches)"
    matrix = [
        ["", "called oil", "called no oil"],
        ["oil", str(counts.tp), str(counts.fn)],
        ["no oil", str(counts.fp), str(counts.tn)],
    ]
    measures = [["", "%", f"95% interval, resampling {found.resampled}"]]
    values = counts.to_dict() | {"auc": found.roc.auc}
    for key, name in (("g_mean", "g-mean"), ("acc_pos", "acc+"), ("acc_neg", "acc-"), ("auc", "ROC area")):
        low, high = found.intervals[key]
        measures.append([name, f"{100 * values[key]:.1f}", f"{100 * low:.1f} to {100 * high:.1f}"])
    parts = [
        f"{counted(len(found.positive), 'example')}, {found.positive.sum():,} of them oil\n{method}",
        aligned(matrix),
        aligned(measures),
    ]
    if 1 < len(batches) <= _MOST_BATCHES_SHOWN:
        rows = [[name, f"{c.tp} of {c.tp + c.fn}", f"{c.fp} of {c.fp + c.tn}"] for name, c in batches.items()]
        parts.append(aligned([["batch", "oil found", "false alarms"], *rows]))
    return "\n\n".join(parts)
