import cv2
import numpy as np
import pytest

from slickdetect.errors import UsageError
from slickdetect.options import DetectionOptions
from slickdetect.papers.pixel_classifier.experiments import reproduce
from slickdetect.papers.pixel_classifier.truth import read_truth
from slickdetect.pixels.surface import open_surface
from tests.support.teaching import write_stripes


def test_the_simulated_teacher_beats_chance_and_nears_batch_with_a_tenth_of_the_tree(shared_data):
    surface = open_surface(shared_data / "pixels/dubai_tile6_part8.jpg", DetectionOptions())
    truth, _ = read_truth(shared_data / "pixels/dubai_tile6_part8_mask.png", surface, [0x9B9B9B])
    found = reproduce(surface, truth, runs=20, seed=0).outcomes
    teacher, batch = found["teacher"], found["batch"]
    for chance in (found["random"], found["random_mistakes"]):
        for at in (19, 49, 99):
            assert teacher.accuracy[at] - teacher.margin[at] > chance.accuracy[at] + chance.margin[at]
    assert teacher.accuracy[99] > batch.accuracy[0] - 0.04
    assert teacher.nodes[99] < batch.nodes[0] / 10


@pytest.mark.parametrize(
    ("mask", "message"),
    [
        (np.zeros((90, 120), np.uint8), "has 1 "),
        (np.zeros((90, 100), np.uint8), "same size"),
        (np.tile(np.arange(120, dtype=np.uint8), (90, 1)), "has 120 "),
    ],
)
def test_an_unusable_mask_is_refused(tmp_path, mask, message):
    surface = open_surface(write_stripes(tmp_path / "stripes.png"), DetectionOptions())
    cv2.imwrite(str(tmp_path / "mask.png"), mask)
    with pytest.raises(UsageError, match=message):
        read_truth(tmp_path / "mask.png", surface, [])
