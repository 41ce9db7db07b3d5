import threading
from pathlib import Path

import pytest

from slickdetect.context import kinds
from slickdetect.context.interface import Facts, Kind, Sighting, note
from slickdetect.options import DetectionOptions

SCENE = {"footprint": {"type": "Polygon"}, "acquired": None}


def gathered(monkeypatch, name, gather, scene=SCENE):
    sound = Kind(("sites",), {"depth": None}, lambda _: Facts([{"depth": 3}], {"sites": note("used")}))
    monkeypatch.setattr(kinds, "KINDS", {name: Kind(("ais",), {"ships": []}, gather), "sound": sound})
    options = DetectionOptions(ais=Path("a"), sites=Path("s"), context_wait_s=1)
    scene, (region,) = kinds.with_context(Sighting(scene, [{"properties": {"id": "x"}}], options))
    return scene["context"], region["properties"]


@pytest.mark.parametrize(
    ("gather", "state", "words"),
    [(lambda _: 1 / 0, "failed", "division"), (lambda sighting: sighting.time, "missing", "no time")],
)
def test_a_kind_that_raises_costs_only_its_own_facts(monkeypatch, gather, state, words):
    notes, properties = gathered(monkeypatch, "raising", gather)
    assert properties == {"id": "x", "ships": [], "depth": 3}
    assert [each["state"] for each in notes.values()] == [state, "used", "not_given", "not_given"]
    assert words in notes["ais"]["note"]


def test_a_stuck_kind_is_left_behind_and_not_waited_for_again(monkeypatch):
    release = threading.Event()
    try:
        first, second = (gathered(monkeypatch, "stuck", lambda _: release.wait(60)) for _ in range(2))
    finally:
        release.set()
    assert first[1] == second[1] == {"id": "x", "ships": [], "depth": 3}
    assert "not ready" in first[0]["ais"]["note"]
    assert "earlier scene" in second[0]["ais"]["note"]


def test_a_scene_without_a_position_has_no_context(monkeypatch):
    notes, properties = gathered(monkeypatch, "any", lambda _: Facts(), SCENE | {"footprint": None})
    assert properties == {"id": "x", "ships": [], "depth": None}
    assert notes["sites"] == note("missing", "The scene has no position.")
