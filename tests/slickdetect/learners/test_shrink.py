import json
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slickdetect.errors import ModelError, TrainingError
from slickdetect.learners import Shrink
from tests.support.examples import feature_names, overlapping_classes

small_values = st.lists(st.integers(0, 12), min_size=1, max_size=25)


def interval_by_the_text(positives, negatives):
    def product(ends):
        inside = range(ends[0], ends[-1] + 1)
        return sum(value in inside for value in positives) * sum(value not in inside for value in negatives)

    nested = [sorted(set(positives))]
    while len(nested[-1]) > 1:
        nested.append(max(nested[-1][1:], nested[-1][:-1], key=product))
    best = max(nested, key=product)
    return best[0], best[-1], math.sqrt(product(best) / len(positives) / len(negatives))


@settings(max_examples=200)
@given(small_values, small_values)
def test_a_test_is_the_best_of_the_nested_intervals(positives, negatives):
    fitted = Shrink().fit(np.c_[positives + negatives], [1] * len(positives) + [0] * len(negatives))
    low, high, g = interval_by_the_text(positives, negatives)
    assert list(zip(fitted.lows_, fitted.highs_, strict=True)) == ([(low, high)] if g > 0.5 else [])
    if 0.5 < g < 1:
        assert fitted.weights_[0] == pytest.approx(math.log(g / (1 - g)))


def test_a_weight_is_as_good_as_repeating_the_row():
    X, y = overlapping_classes()
    times = np.arange(len(X)) % 4 + 1
    repeated = Shrink().fit(X.repeat(times, axis=0), y.repeat(times))
    assert (Shrink().fit(X, y, times).decision_function(X) == repeated.decision_function(X)).all()


def test_more_of_the_same_negatives_change_nothing():
    X, y = overlapping_classes()
    flooded = Shrink().fit(X, y, np.where(y, 1, 50))
    assert (flooded.decision_function(X) == Shrink().fit(X, y).decision_function(X)).all()


def test_min_g_keeps_only_strong_tests():
    X, y = overlapping_classes()
    assert Shrink(min_g=0.7).fit(X, y).features_.tolist() == [0, 1]
    with pytest.raises(TrainingError, match="min_g"):
        Shrink(min_g=0.4).fit(X, y)


def test_the_votes_of_the_reasons_add_up_to_the_evidence():
    X, y = overlapping_classes()
    fitted = Shrink().fit(X, y)
    votes = [reason["vote"] for reason in fitted.explain(X[3], feature_names(X))]
    assert sum(votes) == fitted.decision_function(X)[3]


def graded_and_plain(X, y):
    return Shrink(graded=True).fit(X, y), Shrink().fit(X, y)


def test_graded_ranks_the_rows_that_pass_every_test_where_the_paper_s_form_ties():
    X, y = overlapping_classes(rows=3000)
    graded, plain = graded_and_plain(X[:, :2], y)
    clearer_and_clearer = np.linspace(2.5, 4, 8)[:, None] * (1, 2)
    assert np.ptp(plain.decision_function(clearer_and_clearer)) == 0
    assert (np.diff(graded.decision_function(clearer_and_clearer)) > 0).all()


@pytest.mark.parametrize("sign", [1, -1])
def test_graded_passes_a_row_that_is_clearer_than_every_example(sign):
    X, y = overlapping_classes()
    graded, plain = graded_and_plain(sign * X[:, :2], y)
    beyond = [sign * 10 * X[:, :2].max(axis=0)]
    assert plain.decision_function(beyond) < 0
    assert graded.decision_function(beyond) > graded.decision_function(sign * X[:, :2]).max()
    assert graded.decision_function(np.negative(beyond)) < 0


def test_graded_keeps_both_sides_of_an_interval_if_each_keeps_negatives_out():
    X = np.c_[np.arange(100.0)]
    graded = Shrink(graded=True).fit(X, (X[:, 0] >= 40) & (X[:, 0] <= 60))
    assert (graded.lows_.tolist(), graded.highs_.tolist()) == ([40], [60])
    below, edge, middle, above = graded.decision_function([[39], [41], [50], [61]])
    assert max(below, above) < 0 < edge < middle


def test_graded_keeps_only_tests_nearly_as_good_as_the_best():
    X, y = overlapping_classes(rows=3000)
    X[y, 2] += 3
    graded, plain = graded_and_plain(X, y)
    assert 2 in plain.features_
    assert graded.features_.tolist() == [0, 1]


def test_no_grade_lifts_a_row_that_fails_a_test_over_one_that_passes_all():
    X, y = overlapping_classes()
    graded = Shrink(graded=True).fit(X[:, :2], y)
    barely_passing, one_sided = graded.lows_, [1e6, graded.lows_[1] - 1e-6]
    assert graded.decision_function([barely_passing]) == pytest.approx([1])
    assert graded.decision_function([one_sided]) < 1


def test_graded_evidence_does_not_depend_on_units_or_on_the_number_of_tests():
    X, y = overlapping_classes()

    def evidence(rows):
        return Shrink(graded=True).fit(rows, y).decision_function(rows)

    assert evidence(X * (1000, 0.01, 1, 1, 1) + 7) == pytest.approx(evidence(X))
    # The votes are a share of the whole weight, and the grade is less than one test's share.
    assert np.abs(np.abs(evidence(X[:, [0] * 10])) - 1).max() < 0.1


def test_graded_evidence_is_finite_for_extreme_values_and_without_any_test():
    X, y = overlapping_classes()
    extremes = np.repeat([[np.nan], [np.inf], [1e300], [-1e300]], X.shape[1], axis=1)
    assert np.isfinite(Shrink(graded=True).fit(X, y).decision_function(extremes)).all()
    assert not Shrink(min_g=0.99, graded=True).fit(X, y).decision_function(X).any()


def test_graded_survives_its_file_and_damaged_spreads_are_refused():
    X, y = overlapping_classes()
    graded, plain = graded_and_plain(X, y)
    stored = json.loads(json.dumps(graded.to_dict()))
    assert (Shrink.from_dict(stored).decision_function(X) == graded.decision_function(X)).all()
    for spreads in ([0.0, 1.0], [1.0], None):
        with pytest.raises(ModelError):
            Shrink.from_dict(stored | {"spreads": spreads})
    # A model's id hashes its learner, so stored models in the paper's form keep theirs.
    assert not {"graded", "spreads"} & {*plain.to_dict()["settings"], *plain.to_dict()}
