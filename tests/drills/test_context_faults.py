"""A weather file that crashes its reader costs its own facts, and not the alert."""

from tests.support.service import Service
from tests.support.weather import SCENE_NAME, write_wind


def test_an_alert_outlives_a_weather_file_that_crashes_its_worker(tmp_path):
    with Service(tmp_path, "--weather", write_wind(tmp_path / "segfault.nc", 8), faults=True) as service:
        service.drop(SCENE_NAME)
        ended = service.wait_for_state(SCENE_NAME)
        assert (ended["state"], ended["attempts"]) == ("done", 1)
        (alert,) = service.stored("alert")
    assert "earlier try" in alert["scene"]["context"]["weather"]["note"]
