import dataclasses
import json
import pickle
import subprocess
import sys

import numpy as np
import pytest

from slickdetect.errors import ModelError, UsageError
from slickdetect.learners import DEPLOYABLE, make_learner
from slickdetect.model import Model, load_model
from slickdetect.model.score_scale import ScoreScale
from tests.support.examples import feature_names, overlapping_classes

X, Y = overlapping_classes()
UNSEEN, UNSEEN_Y = overlapping_classes(seed=1)


def fitted_model(name="shrink"):
    learner = make_learner(name).fit(X, Y)
    scale = ScoreScale.fit(learner.decision_function(UNSEEN[~UNSEEN_Y]))
    return Model(
        learner=learner,
        networks={},
        feature_names=feature_names(X),
        feature_version=3,
        scale=scale,
        default_theta=0.9,
    )


@pytest.mark.parametrize("name", DEPLOYABLE)
def test_a_saved_or_pickled_model_is_the_same_model(name, tmp_path):
    model = dataclasses.replace(fitted_model(name), card={"seed": np.int64(4)})
    model.save(tmp_path / "model.json")
    for copy in (load_model(str(tmp_path / "model.json")), pickle.loads(pickle.dumps(model))):
        assert (copy.summary(), copy.card) == (model.summary(), {"seed": 4})
        assert np.array_equal(copy.score(UNSEEN), model.score(UNSEEN))
        assert copy.explain(UNSEEN[0]) == model.explain(UNSEEN[0])
    assert [path.name for path in tmp_path.iterdir()] == ["model.json"]


@pytest.mark.parametrize("name", DEPLOYABLE)
def test_the_textbook_theta_is_the_textbook_rule(name):
    model = fitted_model(name)
    assert ((model.score(UNSEEN)[1] > model.textbook_theta) == model.learner.predict(UNSEEN)).all()


def test_the_id_follows_behaviour_and_not_the_card():
    model = fitted_model()
    assert dataclasses.replace(model, card={"note": "promoted"}).id == model.id
    assert dataclasses.replace(model, default_theta=0.8).id != model.id


def test_a_file_is_parsed_once_until_it_changes(tmp_path):
    path = tmp_path / "model.json"
    fitted_model().save(path)
    assert load_model(path) is load_model(path)
    fitted_model("1nn").save(path)
    assert load_model(path).name == "1nn"


def test_scoring_needs_neither_scikit_learn_nor_scipy_nor_numba(tmp_path):
    for name in ("shrink", "1nn", "linear"):
        fitted_model(name).save(tmp_path / name)
    program = (
        "import sys, pathlib; from slickdetect.model import load_model\n"
        "for path in pathlib.Path(sys.argv[1]).iterdir(): load_model(path).score([[0] * 5])\n"
        "print({'sklearn', 'scipy', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program, tmp_path], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not JSON"),
        (pickle.dumps({}), "not JSON"),
        (b"[]", "not a model"),
        (b'{"format": "slickwatch-model", "version": 3}', "version 3.*upgrade"),
    ],
)
def test_another_kind_of_file_is_refused(content, cause, tmp_path):
    (tmp_path / "model.json").write_bytes(content)
    with pytest.raises(ModelError, match=f"model.json: .*{cause}"):
        load_model(tmp_path / "model.json")


def test_a_model_saved_again_by_a_windows_editor_is_the_same(tmp_path):
    model, path = fitted_model(), tmp_path / "model.json"
    path.write_text(json.dumps(model.to_dict(), indent=2), encoding="utf-8-sig", newline="\r\n")
    assert load_model(path).id == model.id


def test_bad_paths_are_refused(tmp_path):
    with pytest.raises(ModelError, match="shipped models are shrink and 1nn"):
        load_model(tmp_path / "shrnk")
    with pytest.raises(ModelError, match="not a file"):
        load_model(tmp_path)
    (tmp_path / "file").touch()
    with pytest.raises(UsageError, match="cannot write"):
        fitted_model().save(tmp_path / "file" / "model.json")


@pytest.mark.parametrize("name", DEPLOYABLE)
def test_every_damaged_field_is_refused(name):
    state = json.loads(json.dumps(fitted_model(name).to_dict()))
    for part in (state, state["learner"], state["scale"]):
        for key, good in list(part.items()):
            cut_short = [good[1:], [None, *good[1:]], [[1, 2], *good[1:]]] if isinstance(good, list) else []
            for part[key] in (None, "junk", [], True, *cut_short):
                with pytest.raises(ModelError):
                    Model.from_dict(state)
            part[key] = good
    assert Model.from_dict(state).name == name
