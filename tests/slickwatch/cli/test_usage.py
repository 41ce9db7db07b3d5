import json

import pytest

from slickwatch import __version__
from slickwatch.home import Home
from slickwatch.service.child import free_addresses
from slickwatch.settings import Settings
from tests.support.service import slickwatch


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run", "--home DIR"),
        ("run --home {0}/home --inbox {0}/absent", "absent is not a folder"),
        ("run --home {0}/home --inbox {0}", "inside the inbox"),
        ("run --home {0}/home --model {0}/absent.json", "absent.json"),
        ("detect a.tif --theta 2", "--theta must be a number from 0 to 1"),
        ("detect a.tif --home {0}/absent", "there is no home"),
        ("status --home {0}/absent", "there is no home"),
        ("subscribe --publish 5556", "ZeroMQ address"),
    ],
)
def test_bad_usage_is_one_line_and_exit_code_2(tmp_path, arguments, message):
    publish, replay = free_addresses(2)
    words = [word.format(tmp_path) for word in arguments.split()]
    result = slickwatch(*words, SLICKWATCH_PUBLISH=publish, SLICKWATCH_REPLAY=replay)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr


def test_status_of_a_home_that_never_ran_says_so_and_creates_nothing(tmp_path):
    status = json.loads(slickwatch("status", "--json", SLICKWATCH_HOME=str(tmp_path)).stdout)
    assert (status["health"]["state"], status["scenes"]) == ("stopped", [])
    assert "none has arrived yet" in slickwatch("status", "--home", tmp_path).stdout
    assert list(tmp_path.iterdir()) == []


def test_the_version_is_printed_and_status_tells_a_service_that_runs_another(tmp_path):
    assert slickwatch("--version").stdout == f"slickwatch {__version__}\n"
    assert json.loads(slickwatch("status", "--json", "--home", tmp_path).stdout)["version"] == __version__
    home = Home(tmp_path)
    with home.locked():
        health = {"state": "ok", "problems": [], "version": "0.0.1"}
        home.write_running(health=health, settings=Settings().described())
        shown = slickwatch("status", "--home", tmp_path).stdout
    assert f"Version   {__version__}, but the service runs 0.0.1\n" in shown
