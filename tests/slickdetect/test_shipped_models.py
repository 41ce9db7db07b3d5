"""A theta means about the same under either shipped model, so changing the model silences nothing."""

import pytest

from slickdetect.simulation import write_scene
from tests.support.seas import detect

HIGH_THETA = 0.995


@pytest.mark.parametrize("model", ["1nn", "shrink"])
@pytest.mark.parametrize("seed", range(4))
def test_a_clear_slick_alerts_at_a_high_theta(tmp_path, model, seed):
    write_scene(tmp_path / "scene.tif", size=700, slicks=1, seed=seed)
    assert detect(tmp_path / "scene.tif", model, theta=HIGH_THETA)["alert"]
