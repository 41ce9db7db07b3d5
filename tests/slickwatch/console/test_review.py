import cv2
import numpy as np
import pytest
import shapely

from slickdetect.geo.geolocation import to_degrees
from slickdetect.options import Units
from slickdetect.simulation import write_power
from slickwatch.store import Store
from tests.support.seas import sea_with


def picture(console, path):
    response = console.client.get(f"/api/{path}")
    assert response.status_code == 200, response.text
    return cv2.imdecode(np.frombuffer(response.content, np.uint8), cv2.IMREAD_GRAYSCALE)


@pytest.mark.parametrize("units", [Units.COUNTS, Units.DB, Units.PICTURE])
def test_the_slick_is_dark_in_the_same_place_at_every_level(console, tmp_path, units):
    column, row = 760, 640
    patch = shapely.Point(column, row).buffer(40)
    write_power(tmp_path / "scene.tif", sea_with([patch], size=1100, damping_db=12), units=units)
    report = console.searched(f"levels {units}.tif", 1, (tmp_path / "scene.tif").read_bytes())
    levels = console.api("GET", f"reports/{report}/imagery")["levels"]

    assert [level["width"] for level in levels] == [275, 550, 1100]
    for index, level in enumerate(levels):
        (across, x), (down, y) = (divmod(int(at / level["step"][0]), 512) for at in (column, row))
        tile = picture(console, f"reports/{report}/tiles/{index}/{across}/{down}")
        dark = np.argwhere(cv2.blur(tile, (5, 5)) < np.median(tile) - 60)
        assert dark.mean(axis=0) + 0.5 == pytest.approx([y, x], abs=1)
    assert console.client.get(f"/api/reports/{report}/tiles/0/1/0").status_code == 404


def test_a_region_under_theta_is_described_drawn_and_judged(console):
    report = console.searched("missed.tif", theta=1)
    best = console.api("GET", f"reports/{report}", under=1)["regions"][0]
    assert (best["standing"], best["rank"], bool(best["reasons"])) == ("possible", 1, True)
    assert picture(console, f"reports/{report}/close-ups/1").shape[1] > 400

    console.api(
        "PUT", f"verdicts/{best['id']}", {"verdict": "oil", "who": "ann", "note": "seen from the air"}
    )
    (listed,) = console.api("GET", f"reports/{report}", under=0)["regions"]
    assert listed["label"]["note"] == "seen from the air"
    assert console.api("GET", "queue", show="possible", name="missed.tif", verdict="oil")["total"] == 1


def test_the_chart_places_the_scene_as_its_report_does(console):
    report = console.searched("placed.tif")
    chart = console.api("GET", f"reports/{report}/chart")
    (ring,) = console.api("GET", f"reports/{report}")["report"]["scene"]["footprint"]["coordinates"]

    corner = np.array(to_degrees(np.array(chart["normals"][0][0])))
    assert abs(np.array(ring) - corner).sum(axis=1).min() < 1e-4
    assert chart["metres"] == pytest.approx([30, 0, 0, 30], rel=0.01)


def test_a_scene_outlives_its_file_and_its_stored_regions(console):
    report = console.searched("gone.tif")
    console.api("GET", f"reports/{report}/imagery")
    console.drop("gone.tif")

    refused = console.client.get(f"/api/reports/{report}/imagery")
    assert (refused.status_code, "has changed" in refused.text) == (404, True)
    assert picture(console, f"reports/{report}/overview").size

    with Store(console.home) as store:
        store.connection.execute("UPDATE results SET regions = x'' WHERE report_id = ?", (report,))
    assert console.api("GET", f"reports/{report}/chart") is None
    scene = console.api("GET", f"reports/{report}")
    assert scene["regions"][0]["id"] in console.client.get(f"/api/reports/{report}/exports/csv").text


def test_the_theta_preview_has_the_scores_that_the_service_gave(console):
    report = console.searched("scored.tif")
    latest = console.api("GET", "theta/scenes")["scenes"][0]
    regions = console.api("GET", f"reports/{report}")["regions"]
    assert dict(latest["regions"]) == pytest.approx({each["rank"]: each["score"] for each in regions})
