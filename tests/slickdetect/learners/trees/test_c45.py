import numpy as np
import pytest

from slickdetect.errors import ModelError
from slickdetect.learners import C45
from tests.support.examples import overlapping_classes


def test_pruning_finds_the_rule_under_label_noise():
    random = np.random.default_rng(0)
    X = random.random((2000, 4))
    rule = (X[:, 0] > 0.5) & (X[:, 2] < 0.6)
    fitted = C45(select=False).fit(X, rule ^ (random.random(len(X)) < 0.08))
    assert len(fitted.tree_) <= 9
    assert (fitted.predict(X) == rule).mean() > 0.99


def test_a_split_that_changes_no_answer_is_pruned():
    X = np.repeat([[0.0], [1.0]], 200, axis=0)
    y = np.r_[np.arange(200) < 10, np.arange(200) < 70]
    assert len(C45(select=False).fit(X, y).tree_) == 1


def test_selection_does_not_turn_classes_that_lie_apart_into_all_oil():
    X = np.c_[[*range(100), *range(200, 220)]]
    assert C45().fit(X, X[:, 0] >= 200).predict([[50], [210]]).tolist() == [False, True]


def test_reasons_follow_the_path_to_the_leaf():
    fitted = C45(select=False).fit(np.c_[[1, 2, 3, 7, 8, 9]], [0, 0, 0, 1, 1, 1])
    step, leaf = fitted.explain([6], ["log_area"])
    assert step == {"text": "The area is on the high side", "feature": "log_area", "value": 6, "cut": 5}
    assert leaf["text"] == "About 80% of the examples like this are oil"


@pytest.mark.parametrize("scale", [1e-9, 1e15])
def test_weights_on_any_scale_give_a_useful_tree(scale):
    X, y = overlapping_classes()
    assert C45().fit(X, y, np.full(len(X), scale)).score(X, y) > 0.9


@pytest.mark.parametrize("root", [[5, 0, 2], [-2, 0, 2], [0.5, 0, 2], [0, 0, 3], [0, 0, 0], [0, 0, -1]])
def test_a_stored_tree_that_points_outside_itself_is_refused(root):
    state = C45().fit(*overlapping_classes()).to_dict()
    leaves = [[-1, 0.1, 0], [-1, 0.9, 0]]
    C45.from_dict(state | {"tree": [[0, 0, 2], *leaves]})
    with pytest.raises(ModelError, match="do not connect"):
        C45.from_dict(state | {"tree": [root, *leaves]})
