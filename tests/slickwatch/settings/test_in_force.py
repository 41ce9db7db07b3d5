import pytest

from slickdetect.errors import UsageError
from slickdetect.model import load_model
from slickwatch.settings import load_settings
from slickwatch.settings.in_force import InForce


def test_theta_is_the_models_own_until_one_is_chosen():
    in_force = InForce(load_settings({}, {}), {})
    assert in_force.detector.theta == load_model(None).default_theta
    in_force.refresh({"theta": "0.25"})
    assert in_force.detector.theta == 0.25


def test_a_replaced_model_file_is_followed_and_a_broken_one_leaves_the_last_good(tmp_path):
    path = tmp_path / "model.json"
    load_model("shrink").save(path)
    in_force = InForce(load_settings({"model": path}, {}), {})
    load_model("1nn").save(path)
    in_force.refresh({})
    assert (in_force.detector.model.name, in_force.problem) == ("1nn", None)
    path.unlink()
    in_force.refresh({})
    assert in_force.detector.model.name == "1nn"
    assert "model.json" in in_force.problem


def test_an_unusable_file_is_refused_at_the_start(tmp_path):
    with pytest.raises(UsageError, match=r"zones\.geojson"):
        InForce(load_settings({"watch_zones": tmp_path / "zones.geojson"}, {}), {})
