"""One training run, from the labels to the gate's decision and the swap."""

import sqlite3
import time
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import orjson
from blake3 import blake3

from slickdetect.detection import check_model
from slickdetect.errors import ModelError, SlickError
from slickdetect.model import Model, load_model
from slickdetect.regions.features import FEATURE_VERSION
from slickdetect.training.candidate import corrected, from_labels_alone
from slickdetect.training.examples import Examples
from slickdetect.training.gate import Candidate, Decision, Incumbent, judge
from slickdetect.training.holding_out import is_held_out, split, too_few
from slickwatch.home import Home
from slickwatch.labels.examples import Bag, examples_of, labelled_examples
from slickwatch.labels.pixels import keep_all_pixels, measure_again
from slickwatch.retraining import deployment
from slickwatch.retraining.launch import INTERRUPTED, training_lock
from slickwatch.retraining.stored_scenes import unmuted_features
from slickwatch.settings import Settings
from slickwatch.settings.of_home import settings_in_force
from slickwatch.store import Store
from slickwatch.store.models import Action, RunOutcome
from slickwatch.text import Json, counted, iso_time

_MOST_UNLABELLED_SCENES = 1000
# Of a scene's regions, which are stored best first.
_MOST_UNLABELLED_REGIONS = 50


@dataclass(frozen=True)
class Request:
    """What is not asked for here comes from the settings."""

    who: str
    is_nightly: bool = False
    learner: str | None = None
    labels_only: bool = False
    seed: int = 0


def train(home: Home, request: Request) -> Json:
    """Returns the run as the history has it. Nothing is deployed until its very last commit."""
    with Store(home) as store, training_lock(home):
        store.models.close_abandoned_runs(INTERRUPTED)
        number = store.models.start_run(request.who, request.is_nightly)
        try:
            _run(store, home, number, request)
        except (SlickError, OSError, sqlite3.Error) as error:
            store.models.finish_run(number, RunOutcome.FAILED, str(error))
        deployment.forget_old_candidates(store, home)
        return store.models.runs(1)[0]


def _run(store: Store, home: Home, number: int, request: Request) -> None:
    keep_all_pixels(store, settings_in_force(store, home), store.labels.scenes_short_of_pixels(time.time()))
    unusable = measure_again(store)
    choices, settings = store.choices(), settings_in_force(store, home)
    incumbent = Incumbent(_deployed(settings), Examples.load(), settings.theta)
    learner = request.learner or settings.retrain_learner or incumbent.model.name
    alone, seed = request.labels_only or settings.retrain_from == "labels", request.seed
    inputs = _inputs(store, settings, [learner, alone, seed, unusable])
    if inputs == store.models.last_inputs():
        reason = "no label or setting has changed since the last run"
        store.models.finish_run(number, RunOutcome.NOTHING_NEW, reason)
        return

    last_verdict = store.labels.last_change()
    training, tested = split(labelled_examples(store))
    aside = f" {counted(unusable, 'label')} cannot be used without the scene's file." if unusable else ""
    if shortage := too_few(training, tested, alone):
        store.models.finish_run(number, RunOutcome.TOO_FEW_LABELS, shortage + aside, inputs)
        return

    if alone:
        candidate = from_labels_alone(learner, training, incumbent.shipped, seed)
    else:
        candidate = corrected(learner, training, incumbent, seed)
    decision = judge(incumbent, candidate, tested, _unlabelled_held_out(store, incumbent.model))
    data = {"shipped_examples": 0 if alone else len(incumbent.shipped.is_oil), "last_verdict": last_verdict}
    model = _with_card(candidate, decision, data, seed)
    choice = deployment.keep(store, home, model)
    with store.transaction():
        is_current = store.choices() == choices
        outcome, remark = _outcome(store, settings, decision, model.id == incumbent.model.id, is_current)
        if outcome is RunOutcome.PROMOTED:
            deployment.switch(store, Action.PROMOTE, request.who, model.id, choice)
        reason = decision.reason + remark + aside
        store.models.finish_run(
            number, outcome, reason, inputs if is_current else None, model.id, decision.figures
        )


def _outcome(
    store: Store, settings: Settings, decision: Decision, is_deployed: bool, is_current: bool
) -> tuple[RunOutcome, str]:
    if is_deployed:
        return RunOutcome.NOTHING_NEW, " It is the same as the deployed model."
    if not decision.passed:
        return RunOutcome.REFUSED, ""
    if settings.is_pinned("model"):
        return RunOutcome.HELD, " But the model is pinned by --model or SLICKWATCH_MODEL."
    if store.models.is_held():
        return RunOutcome.HELD, " But a rollback holds until someone resumes promotion."
    if not is_current:
        return RunOutcome.HELD, " But the model or theta was changed meanwhile, so the next run judges again."
    return RunOutcome.PROMOTED, ""


def _deployed(settings: Settings) -> Model:
    """After a change of features, the shipped model stands in for one that can no longer score."""
    model = load_model(settings.model)
    try:
        check_model(model)
    except ModelError:
        return load_model()
    if model.networks != load_model().networks:
        raise ModelError(
            f"the deployed model {model.id} has networks of its own, and labels are measured with the "
            "shipped ones: deploy a shipped model to retrain"
        )
    return model


def _inputs(store: Store, settings: Settings, others: list[object]) -> str:
    """A promotion is no news: the same labels would give the same model again."""
    by_people = [each["number"] for each in store.models.deployments() if each["action"] != Action.PROMOTE]
    given = None if "model" in store.choices() and not settings.is_pinned("model") else str(settings.model)
    parts = [store.labels.last_change(), FEATURE_VERSION, load_model().id, settings.theta, given, by_people]
    return blake3(orjson.dumps([parts, others])).hexdigest(8)


def _unlabelled_held_out(store: Store, model: Model) -> Examples:
    """A bag for each recent held-out scene without labels."""
    bags, rows = {}, store.models.recent_results(0, _MOST_UNLABELLED_SCENES)
    for row in compress(rows, is_held_out(np.array([row["scene_id"] for row in rows]))):
        scene_id, report_id = row["scene_id"], row["report_id"]
        if scene_id in bags or row["is_labelled"]:
            continue
        if (features := unmuted_features(store, report_id, model)) is not None:
            bags[scene_id] = Bag(report_id, scene_id, False, features[:_MOST_UNLABELLED_REGIONS].copy())
    return examples_of(list(bags.values()))


def _with_card(candidate: Candidate, decision: Decision, data: Json, seed: int) -> Model:
    model, labels, origin = candidate.model, candidate.labels, load_model().card
    counts = {"oil_labels": int(labels.is_oil.sum()), "look_alike_labels": int((~labels.is_oil).sum())}
    card: Json = {
        "trained_at": iso_time(time.time()),
        "learner": model.name,
        "settings": model.learner.get_params() | candidate.settings,
        "seed": seed,
        "feature_version": model.feature_version,
        "data": counts | {"labelled_scenes": len(np.unique(labels.batch))} | data,
        "gate": {"passed": decision.passed, "reason": decision.reason, **decision.figures},
        # The score's scale comes from the shipped chips, even for a model that learned from labels alone.
        **{key: origin[key] for key in ("credit", "licence") if key in origin},
    }
    return replace(model, card=card | model.card)
