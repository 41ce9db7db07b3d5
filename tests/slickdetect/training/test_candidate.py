from dataclasses import replace

import numpy as np
import orjson
import pytest

from benchmarks.label_worth import NewArea, counts, retrain
from slickdetect.errors import ModelError
from slickdetect.model import Model, load_model
from slickdetect.model.correction import Correction
from slickdetect.model.score_scale import ScoreScale
from slickdetect.training.candidate import corrected
from slickdetect.training.examples import Examples
from slickdetect.training.gate import Incumbent, scores_of
from slickwatch.labels.examples import Bag, examples_of
from tests.support.labelling import nuisance

THETA = 0.9


def look_alikes(rows):
    return examples_of([Bag(f"your label {n}", str(n), False, row[None]) for n, row in enumerate(rows)])


@pytest.fixture(scope="module")
def incumbent():
    return Incumbent(load_model(), Examples.load())


@pytest.fixture(scope="module")
def model(incumbent):
    return corrected("1nn", look_alikes(nuisance(30)), incumbent).model


@pytest.fixture(scope="module")
def reef(shared_data):
    return NewArea(shared_data / "chips", "GBR", "1nn")


@pytest.mark.parametrize(("kind", "count"), [("mixed", 300), ("no oil", 100), ("worst no oil", 30)])
def test_real_labels_cut_the_errors_in_a_sea_area_that_neither_learner_nor_networks_saw(reef, kind, count):
    """The control is the same model without the labels. The tested chips overlap no labelled one."""
    before, after = np.zeros(5), np.zeros(5)
    for seed in range(3):
        labels, tested = reef.draw(kind, count, seed)
        deployed, _ = retrain(Incumbent(reef.stranger, reef.elsewhere, THETA), labels)
        before += counts(reef.stranger, tested, THETA)
        after += counts(deployed, tested, THETA)
    (spills, found_before, _, alarms_before, _), (_, found, _, alarms, _) = before, after
    assert alarms < alarms_before
    assert found >= found_before - 0.02 * spills


def test_a_labelled_false_alarm_is_silenced_even_where_spills_crowd_around_it(incumbent):
    """The false alarms are real spills' regions. Like any on a desk, they did not train the learner."""
    shipped = incumbent.shipped
    alerting = shipped.is_leading & (scores_of(incumbent.model, shipped) > incumbent.model.default_theta)
    chosen = np.flatnonzero(alerting)[::25]
    rows, others = shipped.features[chosen], ~np.isin(range(len(shipped.is_oil)), shipped.bag[chosen])
    model = corrected("1nn", look_alikes(rows), replace(incumbent, shipped=shipped.select(others))).model
    assert np.mean(model.score(rows)[1] > model.default_theta) < 0.2
    assert np.mean(model.score(shipped.features[alerting])[1] > model.default_theta) > 0.9


def test_a_score_moves_only_near_a_label_and_then_says_so(model, incumbent):
    near, plain = nuisance(1, seed=1)[0], replace(model, correction=None)
    assert plain.id != model.id
    reason = model.explain(near)[0]
    assert reason["text"].startswith("Your labels lower the score")
    assert reason["example"].startswith("your label")
    for far in (near + 100, np.full(len(near), np.nan)):
        assert model.score([far])[0] == plain.score([far])[0]
        assert model.explain(far)[0]["text"] == plain.explain(far)[0]["text"]


def test_a_score_does_not_depend_on_the_regions_scored_with_it(model, incumbent):
    rows = np.vstack([nuisance(50, seed=1), incumbent.shipped.features[:3000]])
    assert model.correction(rows)[:50].tolist() == [model.correction([row])[0] for row in rows[:50]]


def test_a_correction_survives_its_file_and_a_damaged_one_is_refused(model, tmp_path):
    model.save(tmp_path / "model.json")
    loaded, rows = load_model(tmp_path / "model.json"), nuisance(20, seed=1)
    assert (loaded.id, loaded.score(rows)[1].tolist()) == (model.id, model.score(rows)[1].tolist())
    state = orjson.loads((tmp_path / "model.json").read_bytes())
    sound = state["correction"]
    damages = [{key: damaged} for key, values in sound.items() for damaged in (values[1:], None)]
    damages += [{"widths": [0] * len(sound["widths"])}, {"heights": [1e308] * len(sound["heights"])}]
    for damage in damages:
        with pytest.raises(ModelError):
            Model.from_dict(state | {"correction": sound | damage})


def test_a_reason_gives_scores_as_they_are_shown_elsewhere_and_only_if_they_differ(incumbent):
    rows = incumbent.shipped.features[:1].astype(float)
    bump = Correction(
        widths=np.ones(rows.shape[1]), centres=rows, names=["it"], is_oil=np.ones(1, bool), heights=np.ones(1)
    )
    knots = incumbent.model.score(rows)[0] + [0, 1]

    def first_reason(*scores):
        scale = ScoreScale(knots, np.array(scores), 0.0)
        return replace(incumbent.model, scale=scale, correction=bump).explain(rows[0])[0]["text"]

    assert "raise the score from 0.987 to 0.999;" in first_reason(0.9879, 0.9998)
    assert "Your labels" not in first_reason(0.9992, 0.9998)
