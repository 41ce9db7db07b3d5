import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slickdetect.errors import TrainingError
from slickdetect.model.score_scale import ScoreScale

votes = st.integers(-40, 40).map(lambda vote: vote / 4)


@given(st.lists(votes, min_size=1, max_size=300), st.integers(0, 300))
def test_scores_rise_strictly_and_stay_inside_even_far_beyond_the_reference(reference, empty_chips):
    scale = ScoreScale.fit(reference + [-np.inf] * empty_chips)
    far = np.logspace(2, 60, 30)
    scores = scale(np.r_[-np.inf, -far[::-1], np.arange(-11, 11, 0.125), far, np.inf])
    assert (np.diff(np.r_[0, scores, 1]) > 0).all()
    assert ScoreScale.from_dict(scale.to_dict()).to_dict() == scale.to_dict()


@pytest.mark.parametrize("theta", [0.5, 0.9, 0.99, 0.999])
def test_theta_sets_the_share_of_reference_chips_that_alert(theta):
    reference = np.r_[np.random.default_rng(0).lognormal(size=80_000), np.full(20_000, -np.inf)]
    scale = ScoreScale.fit(reference)
    assert (scale(reference) > theta).mean() == pytest.approx(1 - theta, rel=0.03)
    assert len(scale.knots) < 1000


def test_the_top_tie_counts_half():
    scale = ScoreScale.fit([0.0] * 89 + [5.0] * 10)
    assert scale(5.0) == pytest.approx(0.945)


def test_any_region_is_stronger_than_chips_without_one():
    assert ScoreScale.fit([-np.inf] * 60 + list(range(39)))(-1e9) > 0.6


@pytest.mark.parametrize("reference", [[], [-np.inf], [1, np.nan], [1, np.inf]])
def test_a_useless_reference_is_refused(reference):
    with pytest.raises(TrainingError):
        ScoreScale.fit(reference)
