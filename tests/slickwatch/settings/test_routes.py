import pytest

from slickdetect.errors import UsageError
from slickwatch.settings import load_settings
from slickwatch.settings.routes import Route

ROUTE = '[[notify]]\nname = "duty"\nurl = "json://secret"\n'


def load(folder, text):
    (folder / "slickwatch.toml").write_text(text)
    return load_settings({"home": folder}, {})


def test_a_route_is_read_as_people_type_it_and_its_url_is_never_shown(tmp_path):
    settings = load(tmp_path, f'{ROUTE}Zones = "EEZ"\nmin-area-km2 = "1.5"\non = ["Alert"]\ndigest = "7:00"')
    typed = {"zones": ("EEZ",), "min_area_km2": 1.5, "on": ("alert",), "digest": "07:00"}
    assert settings.routes == (Route(name="duty", url="json://secret", **typed),)
    assert "secret" not in f"{settings} {settings.described()}"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"{ROUTE}theta = 0.9", "move it above the first"),
        (f"{ROUTE}zone = 'EEZ'", "did you mean zones"),
        (f"{ROUTE}on = ['alerts']", "but not 'alerts'"),
        (f"{ROUTE}digest = '7 am'", "a time in UTC"),
        (f"{ROUTE}digest = 7", "a time in UTC"),
        (f"{ROUTE}max_age_hours = -1", "max_age_hours must be a number"),
        (f"{ROUTE}url_from = 'URL'", "either url or url_from"),
        (ROUTE.replace("url", "url_from"), "give the address itself as url"),
        (ROUTE + ROUTE.replace("duty", "Duty"), "two routes are named"),
        (ROUTE.replace('name = "duty"', ""), "needs a name"),
        (ROUTE.replace("notify", "routes"), "unknown heading"),
        ('notify = "json://secret"', "start each route with"),
    ],
)
def test_a_mistake_is_named(text, words, tmp_path):
    with pytest.raises(UsageError, match=words) as told:
        load(tmp_path, text)
    assert "secret" not in str(told.value)


def test_url_from_names_a_variable_or_a_file(tmp_path, monkeypatch):
    monkeypatch.setenv("DUTY_URL", "json://one")
    (tmp_path / "duty.url").write_bytes(b"\xef\xbb\xbfjson://two\r\n")
    found = [Route(name="a", url_from=source).address(tmp_path) for source in ("DUTY_URL", "duty.url")]
    assert found == ["json://one", "json://two"]
    with pytest.raises(UsageError, match="no variable that is set"):
        Route(name="a", url_from="NOWHERE").address(tmp_path)
