"""`evaluate --model`, on simulated scenes."""

import json

import cv2
import pytest
import shapely
from rasterio.features import rasterize

from slickdetect.simulation import write_power
from slickwatch.labels import LabelError
from slickwatch.labels.records import Record
from tests.support.seas import sea_with, streak
from tests.support.service import slickwatch

SLICK = streak((150, 120), (300, 260), (380, 480))
TABLE = """file,verdict,mask,group,pixel_size_m
marked.tif,oil,slick.png,north,
elsewhere.tif,oil,corner.png,north,
broken.tif,oil,,south,
mislabelled.tif,no oil,,south,
sea.png,no oil,,south,60
sea.png,unsure,,south,
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("labelled")
    for seed, name in enumerate(("marked", "elsewhere", "mislabelled")):
        write_power(folder / f"{name}.tif", sea_with([SLICK], 600, seed=seed))
    for name, outline in (("slick", SLICK), ("corner", shapely.box(500, 20, 520, 40))):
        cv2.imwrite(str(folder / f"{name}.png"), rasterize([(outline, 255)], (600, 600), dtype="uint8"))
    sea = sea_with([], 300, looks=30)
    cv2.imwrite(str(folder / "sea.png"), (100 * sea / sea.mean()).clip(1, 250).astype("uint8"))
    (folder / "broken.tif").write_bytes(b"not an image")
    (folder / "labels.csv").write_text(TABLE)
    return folder


def figures_of(*arguments):
    done = slickwatch("evaluate", *arguments, "--workers", 1, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_every_figure_follows_from_what_the_model_said_of_each_scene(folder, tmp_path):
    found = figures_of(folder, "--model", "1nn", "--out", tmp_path)
    assert (found["oil"]["scenes"], found["oil"]["alerting"], found["no_oil"]["alerting"]) == (3, 2, 1)
    assert [each["name"] for each in found["failed"]] == ["broken.tif"]
    assert found["notes"] == ["Left out 1 scene labelled unsure."]
    assert found["no_oil"]["sea_km2"] == pytest.approx(18**2 + 18**2, rel=0.01)
    assert found["no_oil"]["false_alarms_per_10000_km2"] == pytest.approx(10_000 / 648, rel=0.01)
    assert {size: own["alerting"] for size, own in found["by_size"].items()} == {
        "under 1 km2": 1,
        "1 to 10 km2": 1,
        "size unknown": 0,
    }
    assert [found["by_group"][name]["oil"]["alerting_share"] for name in ("north", "south")] == [1, 0]
    marked, elsewhere = found["scenes"][:2]
    assert (marked["iou"] > 0.6, elsewhere["iou"], found["outlines"]["off_target"]) == (True, 0, 1)
    (in_force,) = (point for point in found["sweep"] if point["theta"] == found["theta"])
    assert (in_force["recall"], in_force["no_oil_alerting_share"]) == (2 / 3, 1 / 2)
    detected = json.loads(slickwatch("detect", folder / "marked.tif", "--model", "1nn", "--json").stdout)
    assert marked["best_score"] == detected["best_score"]
    for sheet in ("misses-1.jpg", "false-alarms-1.jpg"):
        assert cv2.imread(str(tmp_path / sheet))[44:344, 12:636].mean() > 50


def test_people_read_the_same_and_a_high_theta_leaves_spills_possible(folder):
    text = slickwatch("evaluate", folder / "labels.csv", "--model", "deployed", "--theta", 1).stdout
    (oil,) = (line.split() for line in text.splitlines() if line.startswith("oil"))
    assert (oil[1:3], oil[-2:]) == (["3", "0"], ["2", "66.7%"])
    assert "broken.tif: not an image" in text


def test_a_home_gives_its_labels_its_model_and_its_theta(folder, tmp_path):
    home = tmp_path / "home"
    table = folder / "for-the-home.csv"
    table.write_text("".join(line for line in TABLE.splitlines(True) if "unsure" not in line))
    slickwatch("labels", "import", table, "--home", home)
    assert slickwatch("models", "deploy", "shrink", "--home", home).returncode == 0
    (home / "slickwatch.toml").write_text("theta = 1\n")
    found = figures_of("--model", "deployed", "--home", home)
    assert (found["model"]["name"], found["theta"]) == ("shrink", 1)
    assert (found["oil"]["scenes"], found["oil"]["alerting"], found["oil"]["at_least_possible"]) == (2, 0, 2)
    assert found["no_oil"]["sea_km2"] == pytest.approx(648, rel=0.01)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--model", "nothing.json"), "no such file"),
        (("--model", "1nn", "--learner", "linear"), "fits nothing"),
        (("--out", "pictures"), "need --model"),
    ],
)
def test_a_mistaken_call_names_its_cause(folder, arguments, cause):
    done = slickwatch("evaluate", folder, *arguments)
    assert done.returncode != 0
    assert cause in done.stderr


@pytest.mark.parametrize("text", ["12.5", "12,5", "12.5 m", "12.500", "1.25E+01"])
def test_a_pixel_size_is_read_as_spreadsheets_write_it(text):
    assert Record("line 2", {"pixel_size": text}).pixel_size_m() == 12.5


@pytest.mark.parametrize("text", ["1.200", "1,200", "0", "-30", "inf", "about 30"])
def test_a_doubtful_pixel_size_is_refused(text):
    with pytest.raises(LabelError, match="write the pixel size"):
        Record("line 2", {"pixel_size": text}).pixel_size_m()
