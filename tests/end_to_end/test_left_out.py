"""`detect`, `status` and the console agree on what is searched and what is left out."""

import json
import shutil

import numpy as np
from rasterio.transform import from_origin

from tests.support.deliveries import ANGLES, counts, decibels, sea, write_dimap
from tests.support.products import write_image
from tests.support.service import Service, slickwatch

SCENES = ["ee.VV.tif", "lake.tif", "snap.dim", "terrasar"]
LEFT_OUT = {"ee.VH.tif": "channel", "link.tif": "link", "notes.txt": "sidecar", "pass_dem.tif": "layer"}


def deliver(folder):
    for band, pixels in (("VV", decibels(sea(seed=2))), ("VH", decibels(sea(-25))), ("angle", ANGLES)):
        write_image(folder / f"ee.{band}.tif", pixels)
    on_lake_michigan = {"crs": "EPSG:32616", "transform": from_origin(485_000, 4_830_000, 30, 30)}
    write_image(folder / "lake.tif", counts(sea(seed=3)), **on_lake_michigan)
    write_dimap(folder / "snap.dim", {"Sigma0_VV": sea(seed=4)}, geocoded=True)
    for name in ("IMAGEDATA/IMAGE_VV_SRA_scan_009.tif", "PREVIEW/QL_VV_SRA_scan_009.tif"):
        write_image(folder / "terrasar" / name, counts(sea(seed=5)))
    write_image(folder / "pass_dem.tif", np.ones((50, 50), "i2"))
    (folder / "notes.txt").touch()
    (folder / "link.tif").symlink_to(folder / "lake.tif")


def test_every_file_is_searched_or_listed(tmp_path):
    deliver(tmp_path / "delivery")
    done = slickwatch("detect", tmp_path / "delivery", "--json")
    reports = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(each["scene"]["name"], each["outcome"]) for each in reports] == [
        (name, "alert") for name in SCENES
    ]
    assert done.returncode == 0
    for name, rule in LEFT_OUT.items():
        assert f"{name}: left out ({rule})" in done.stderr

    with Service(tmp_path, theta=None, settle="0.5") as service:
        shutil.copytree(tmp_path / "delivery", service.inbox, symlinks=True, dirs_exist_ok=True)
        assert all(service.wait_for_state(name, "done")["alert"] for name in SCENES)
        assert sorted(service.scenes()) == SCENES
        listed = json.loads(service.cli("status", "--json").stdout)["left_out"]
    assert {each["name"]: each["rule"] for each in listed["files"]} == LEFT_OUT
    text = service.cli("status", "--limit", "3").stdout
    assert "pass_dem.tif: named as a layer" in text
    assert "and 1 more" in text
