from dataclasses import replace

import numpy as np
import pytest

from scripts.shipped_models.chips import read_chips
from scripts.shipped_models.sample import SAMPLE
from slickdetect.regions.grid import BRIGHTNESS_SCALE, NO_DATA
from slickdetect.training.networks.synthesis import Synthesiser
from slickdetect.training.real_sample import Retention, judging_chips, load_sample, rehearsed_images


def test_the_sample_holds_the_chips_and_no_overlap_group_is_in_both_halves():
    groups = {True: set(), False: set()}
    for kept, chip in zip(load_sample(), read_chips(SAMPLE), strict=True):
        sea = chip.brightness != NO_DATA
        assert (kept.name, kept.is_oil) == (chip.name, chip.is_oil)
        assert np.array_equal(kept.brightness != NO_DATA, sea)
        assert np.abs(kept.brightness - chip.brightness)[sea].mean() < 2 * BRIGHTNESS_SCALE
        groups[kept.is_rehearsed].add(chip.overlap_group)
    assert groups[True].isdisjoint(groups[False])


@pytest.mark.parametrize("own_images", [1, 2000])
def test_the_sample_gets_half_of_the_real_draws_however_many_images_are_labelled(own_images):
    rehearsed = [image for image in rehearsed_images() if not image.is_oil]
    own = [replace(rehearsed[0], is_rehearsed=False, batch=str(number)) for number in range(own_images)]
    synthesiser = Synthesiser(own + rehearsed, np.random.default_rng(0))
    windows = [synthesiser(False) for _ in range(150)]
    drawn = [choice.images[index].is_rehearsed for window in windows for choice, index in window.sources]
    assert np.mean(drawn) == pytest.approx(0.5, abs=0.15)


def test_a_few_chips_may_change_but_gains_do_not_make_up_for_losses():
    is_oil = np.array([chip.is_oil for chip in judging_chips()])
    spills = np.flatnonzero(is_oil)

    def missing(chips):
        return is_oil & ~np.isin(np.arange(len(is_oil)), chips)

    assert not Retention.of(missing(spills[:2]), [is_oil]).objections()
    [loss] = Retention.of(missing(spills[:5]), [missing(spills[5:15])]).objections()
    assert "loses too many spills" in loss
    # Each step is small, but the first model still counts.
    assert Retention.of(missing(spills[:4]), [is_oil, missing(spills[:2])]).objections() == [loss]
    [flood] = Retention.of(np.ones_like(is_oil), [is_oil]).objections()
    assert "too many no-oil chips" in flood
