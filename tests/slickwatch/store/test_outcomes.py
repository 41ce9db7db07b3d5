"""Results stored before there were outcomes get a truthful one."""

import json
from contextlib import closing

import pytest

from slickwatch.console.queue import SceneQuery, find_scenes
from slickwatch.home import Home
from slickwatch.store import Store, schema

OPEN_SEA = {
    "sea_km2": 100.0,
    "land_km2": 20.0,
    "no_data_share": 0.0,
    "too_calm_km2": None,
    "too_rough_km2": None,
}


@pytest.mark.parametrize(
    ("members", "areas", "outcome", "reason"),
    [
        ({"alert": True, "best_score": 0.999}, {"too_calm_km2": 100}, "alert", None),
        ({"regions_muted": 1, "best_score": 0.95}, {}, "muted", None),
        ({"best_score": 0.95}, {"too_calm_km2": 100}, "possible", None),
        ({}, {"too_calm_km2": 30, "too_rough_km2": 25}, "not_judged", "too calm"),
        ({}, {"no_data_share": 0.75}, "not_judged", "lack of data"),
        ({"best_score": 0.5}, {"no_data_share": 0.2, "too_calm_km2": 10}, "clean", None),
    ],
)
def test_an_earlier_result_gets_its_outcome(tmp_path, members, areas, outcome, reason):
    home = Home(tmp_path)
    schema.migrate(home.database, schema.MIGRATIONS[:3])
    report = {"id": "r", "alert": False, "best_score": None, "regions_muted": 0, "features": []} | members
    report |= {"model": {"id": "m"}, "scene": {"name": "Ærø"} | OPEN_SEA | areas}
    with closing(schema.connect(home.database)) as connection:
        connection.execute(
            "INSERT INTO results VALUES (1, 'r', 's', x'61', NULL, ?, ?, 0, 0, ?, x'')",
            (report["alert"], report["best_score"], json.dumps(report, ensure_ascii=False).encode()),
        )
        connection.execute(
            "INSERT INTO scenes (name, state, report_id, updated_at) VALUES (x'61', 'done', 'r', 0)"
        )
    schema.migrate(home.database)
    with Store(home) as store:
        now, (status,) = store.results.report("r"), store.scenes.latest(1)
        (listed,) = find_scenes(store, SceneQuery(show="searched"))["scenes"]
    assert now["outcome"] == status["outcome"] == listed["outcome"] == outcome
    assert now["reason"] == status["reason"] == listed["reason"]
    assert reason in now["reason"] if reason else now["reason"] is None
    assert listed["unreviewed"] == (outcome in ("alert", "possible"))
    assert report["scene"].items() <= now["scene"].items()
    water = now["scene"]["judged_km2"] + sum(now["scene"]["unjudged_km2"].values())
    assert water + 20 == pytest.approx(120 / (1 - report["scene"]["no_data_share"]))
