"""The release's model cannot score today's features. Wherever it is given, today's stands in and says so."""

import json
from dataclasses import replace

import pytest

from slickdetect.learners import DEPLOYABLE
from slickdetect.model import load_model
from slickdetect.simulation import write_scene
from slickdetect.training.examples import Examples
from slickdetect.training.fitting import fit_learner
from slickdetect.training.standing_in import usable
from tests.support.released import json_of, output_of, search, serving
from tests.support.service import slickwatch, wait_for


@pytest.fixture
def old(released, answers):
    return released / "home" / "models" / f"{answers['model_id']}.json"


@pytest.fixture
def today(answers):
    return load_model(answers["models"]["deployed"]["name"])


@pytest.fixture
def slick(released):
    (released / "scenes" / "oil").mkdir(parents=True)
    write_scene(path := released / "scenes" / "oil" / "new.tif", size=400, seed=100, slicks=1)
    return path


def stood_in(old, *arguments, **variables):
    done = slickwatch(*arguments, **variables)
    assert done.returncode == 0, done.stderr
    assert f"model {old.stem} was trained on earlier features" in done.stderr
    return done.stdout


@pytest.mark.parametrize("learner", DEPLOYABLE)
def test_the_stand_in_has_the_same_learner(learner):
    earlier = replace(load_model(), learner=fit_learner(learner, Examples.load()), feature_version=1)
    model, notice = usable(earlier)
    assert (model.name, usable(model).notice) == (learner, None)
    assert earlier.id in notice


@pytest.mark.parametrize("way", ["flag", "variable", "home"])
def test_detect(released, answers, old, today, slick, way):
    flags = {"flag": ["--model", old], "home": ["--home", released / "home"]}.get(way, [])
    variables = {"SLICKWATCH_MODEL": str(old)} if way == "variable" else {}
    report = json.loads(stood_in(old, "detect", slick, "--json", "--workers", 1, *flags, **variables))
    assert report["model"]["id"] == today.id
    assert report["theta"] == (answers["theta"] if way == "home" else today.default_theta)


def test_evaluate(old, today, slick):
    figures = json.loads(stood_in(old, "evaluate", slick.parents[1], "--model", old, "--json"))
    assert (figures["model"]["id"], figures["oil"]["scenes"]) == (today.id, 1)


def test_deploying_and_rolling_back(released, old, today):
    home = "--home", released / "home"
    output_of("models", "deploy", "shrink" if today.name == "1nn" else "1nn", *home)
    assert today.id in stood_in(old, "models", "rollback", *home)
    assert today.id in stood_in(old, "models", "deploy", old, *home)
    listed = json_of("models", "list", *home)
    assert (listed["deployed"]["id"], listed["problem"]) == (today.id, None)


def test_a_service_that_is_pinned_to_it_runs_and_says_so(released, old, today, slick):
    with serving(released, SLICKWATCH_MODEL=str(old)) as service:
        assert search(service, slick)["report"]["model"]["id"] == today.id
        assert "earlier features" in str(service.get("status").json()["health"]["problems"])


def test_the_service_learns_from_the_labels_at_once_and_old_reports_can_be_labelled(released, answers, old):
    """This home has its nightly runs turned off, and its scenes' files are gone."""
    home, saved = released / "home", old.read_bytes()
    with serving(released) as service:

        def decided():
            run = service.get("models").json()["runs"][0]
            return run["who"] == "upgrade" and run["outcome"] != "running" and run

        run = wait_for(decided, "the run after the upgrade")
        assert run["outcome"] == "promoted", run["reason"]
        assert load_model(home / "models" / f"{run['model_id']}.json").correction
        assert service.get("models").json()["deployed"]["id"] == run["model_id"]
        assert service.get("theta").json()["theta"] == answers["theta"]

        reports = [f"reports/{alert['id']}" for alert in answers["alerts"]]
        report, region = next(
            (report, region["id"])
            for report in reports
            for region in service.get(f"{report}?under=50").json()["regions"]
            if not region["label"]
        )
        output_of("label", region, "look-alike", "--home", home)
        labels = {each["id"]: each["label"] for each in service.get(report).json()["regions"]}
        assert labels[region]["verdict"] == "look-alike"
    assert old.read_bytes() == saved
