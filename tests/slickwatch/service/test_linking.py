from itertools import count

import orjson
import pytest
import shapely

from slickwatch.alerts.news import new_regions
from slickwatch.service.linking import link
from slickwatch.store import Store
from tests.support.service import new_home

_numbers = count(1)


def box(west, east, south=0.0, north=2.0):
    return shapely.geometry.mapping(shapely.box(west, south, east, north))


def slick(west, east, south=1.0, area_km2=5.0, evidence=1):
    properties = {"evidence": evidence, "pixel_outline": box(0, 9), "area_km2": area_km2, "zones": []}
    return {
        "geometry": None if west is None else box(west, east, south, south + 0.01),
        "properties": properties,
    }


@pytest.fixture
def linked(tmp_path):
    def record(name, footprint, *slicks, time="02T03:04:05", platform=None, content=None):
        acquired, report_id = f"2024-01-{time}Z", f"{name} {next(_numbers)}"
        scene = {"id": content or report_id, "name": name, "acquired": acquired, "platform": platform}
        for rank, each in enumerate(slicks, start=1):
            each["id"] = each["properties"]["id"] = f"{name}-{rank}"
        report = {"id": report_id, "scene": scene | {"footprint": footprint}, "features": list(slicks)}
        report |= {"alert": bool(slicks), "supersedes": None, "best_score": None}
        report["outcome"] = "alert" if slicks else "clean"
        link(store, report)
        store.results.add(name, report, orjson.dumps(report), b"")
        return report

    with Store(new_home(tmp_path)) as store:
        yield record


def parts(report):
    return [
        [part["id"] for part in each["properties"].get("same_slick_as", ())] for each in report["features"]
    ]


def test_a_cut_is_the_same_acquisition_but_a_neighbouring_tile_or_another_pass_is_not(linked):
    whole = linked("whole", box(0, 2), platform="Sentinel-1A")
    assert linked("cut", box(1, 1.5), time="02T03:04:17")["same_acquisition_as"] == whole["id"]
    assert linked("neighbour", box(1.9, 3.9))["same_acquisition_as"] is None
    assert linked("next orbit", box(0, 2), time="02T04:43:00")["same_acquisition_as"] is None
    assert linked("other satellite", box(0, 0.9), platform="RADARSAT-2")["same_acquisition_as"] is None


def test_only_the_slicks_that_an_earlier_cut_did_not_show_are_new(linked):
    assert linked("crop", box(0, 1), slick(0.4, 0.5))["new"]
    whole = linked("whole", box(0, 2), slick(1.4, 1.5), slick(0.4, 0.5), time="02T03:03:58")
    assert (whole["new"], parts(whole)) == (True, [[], ["crop-1"]])
    assert not linked("zip", box(0, 2), slick(1.4, 1.5), slick(0.4, 0.5))["new"]
    assert linked("next day", box(0, 2), slick(0.4, 0.5), time="03T03:04:05")["new"]


def test_a_slick_is_new_if_the_earlier_packaging_did_not_alert(linked):
    clean = linked("preview", box(0, 2))
    full = linked("full", box(0, 2), slick(0.4, 0.5))
    assert (full["new"], full["same_acquisition_as"]) == (True, clean["id"])


@pytest.mark.parametrize(("edge", "start"), [(10, 10.002), (180, -179.998)])
def test_the_halves_of_a_slick_that_a_slice_boundary_cuts_are_linked(linked, edge, start):
    first = linked("first", box(edge - 2, edge), slick(edge - 0.01, edge, area_km2=0.6))
    second = linked("second", box(start, start + 2), slick(start, start + 0.1), time="02T03:04:30")
    assert (second["new"], parts(second), second["same_acquisition_as"]) == (
        False,
        [["first-1"]],
        first["id"],
    )
    assert len(new_regions(second, lambda region: region["area_km2"] >= 1)) == 1


def test_another_slick_at_the_same_boundary_is_new(linked):
    linked("first", box(0, 2), slick(1.9, 2))
    second = linked("second", box(2, 4), slick(2, 2.1, south=1.2), time="02T03:04:30")
    assert (second["new"], second["same_acquisition_as"]) == (True, None)


def test_a_scene_that_is_searched_again_repeats_its_slicks_even_without_a_place(linked):
    linked("a", None, slick(None, None), content="same")
    again = linked("a", None, slick(None, None, evidence=2), content="same")
    assert (again["new"], again["same_acquisition_as"]) == (False, None)


def test_without_a_place_only_an_identical_best_region_counts(linked):
    reports = [linked(name, None, slick(None, None, evidence=value)) for name, value in ("c1", "d2", "e1")]
    assert [each["same_acquisition_as"] for each in reports] == [None, None, reports[0]["id"]]
    assert [each["new"] for each in reports] == [True, True, False]
