import pytest

from slickwatch.home import Home
from slickwatch.settings import load_settings
from slickwatch.settings.of_home import given_settings, settings_in_force
from slickwatch.store import Store, schema


@pytest.fixture
def home(tmp_path):
    (tmp_path / "slickwatch.toml").write_text(
        'theta = 0.7\nunits = "db"\nopen_feed = true\nworkers = 2\nland = "coast.shp"\nretrain_at = "3:15"'
    )
    schema.migrate(Home(tmp_path).database)
    return Home(tmp_path)


def test_other_processes_get_exactly_what_the_running_service_was_given(home):
    given = load_settings({"home": home.root, "mute_zones": "a.geojson"}, {"SLICKWATCH_MODEL": "shrink"})
    with home.locked():
        home.write_running(given=given.described())
        assert given_settings(home) == given
        assert given_settings(home, {"model": "1nn", "units": None}).model == "1nn"


@pytest.mark.parametrize("edit", ["theta = 0.2", "theta = "])
def test_an_edit_that_the_service_has_not_read_is_not_in_force(home, edit):
    with home.locked(), Store(home) as store:
        home.write_running(given=load_settings({"home": home.root}).described())
        (home.root / "slickwatch.toml").write_text(edit)
        store.choose("theta", "0.5")
        assert settings_in_force(store, home).theta == 0.5
        store.choose("theta", None)
        assert settings_in_force(store, home).theta == 0.7


def test_without_a_service_the_file_is_in_force(home):
    with home.locked():
        home.write_running(given=load_settings({"home": home.root, "theta": 0.1}).described())
    assert given_settings(home).theta == 0.7
