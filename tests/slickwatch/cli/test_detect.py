import json
from pathlib import Path

from tests.support.service import conforming, new_scene, slickwatch


def test_a_folder_gives_reports_in_order_and_a_line_for_each_failure(tmp_path):
    (tmp_path / "sub").mkdir()
    names = [f"{number}.tif" for number in range(9)] + ["sub/9.tif"]
    for name in names:
        new_scene(tmp_path / name, size=200)
    (tmp_path / "4-empty.tif").touch()
    (tmp_path / "notes.txt").touch()
    result = slickwatch("detect", tmp_path, tmp_path / "absent.tif", "--json")
    reports = [conforming("report", json.loads(line)) for line in result.stdout.splitlines()]
    assert [report["scene"]["name"] for report in reports] == names
    failures = [line for line in result.stderr.splitlines() if " scenes" not in line]
    assert [Path(line.split(": ")[1]).name for line in failures] == ["notes.txt", "4-empty.tif", "absent.tif"]
    assert "notes.txt: left out (sidecar)" in failures[0]
    assert result.returncode == 1


def test_out_gets_pictures_and_exports_and_people_get_a_summary(tmp_path):
    scene = new_scene(tmp_path / "a.tif", size=600)
    result = slickwatch("detect", scene, "--theta", 0, "--out", tmp_path / "out")
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.startswith("ALERT  a.tif: ")
    assert " N 40." in result.stdout
    (folder,) = (tmp_path / "out").iterdir()
    assert {"overview.jpg", "report.geojson", "report.kml"} <= {file.name for file in folder.iterdir()}


def test_a_quiet_scene_and_an_empty_folder_are_told_apart(tmp_path):
    (tmp_path / "empty").mkdir()
    result = slickwatch("detect", new_scene(tmp_path / "a.tif"), tmp_path / "empty", SLICKWATCH_THETA="1")
    assert result.stdout.startswith("possible  a.tif: ")
    assert "there is no scene in this folder" in result.stderr
    assert result.returncode == 1
