import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slickdetect.errors import SceneError
from slickdetect.scenes.discovery import find_scenes, scene_members, survey_folder
from slickdetect.scenes.identity import scene_id
from tests.support.constructed_products import build_sentinel1

S1 = "S1A_IW_GRDH_1SDV_20150203T043109_20150203T043134_004454_00574F_6D00"
HYP3 = "S1A_IW_20180128T161201_DVP_RTC30_G_gpuned_FD6A"
OPERA = "OPERA_L2_RTC-S1_T137-292318-IW1_20240108T015902Z_20240109T091413Z_S1A_30_v1.0"


def found(root, names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return sorted(str(path.relative_to(root)) for path in find_scenes(root))


@pytest.mark.parametrize(
    ("scenes", "others"),
    [
        (
            ["a.tif", "b/c/d.PNG", "junk.bin", "study_area.tif", "alone_VH.tif"],
            ["a.tfw", "a.prj", "a.tif.aux.xml"],
        ),
        (["a.tif"], ["a.tif.part", "b.zip.incomplete", "c.tif.0aB1c2D3", ".d.tif.x7Kq2p", "e.crdownload"]),
        ([], [".~tmp~/a.tif", f"{S1}____k2j4h5g6/manifest.safe", "f.zip", "f.zip.aria2", "__MACOSX/a.tif"]),
        (["a_VV.tif", "b-hh.tiff"], ["a_VH.tif", "b-hv.tiff", "a_dem.tif", "a_area.tif", "quick-look.png"]),
        (["Sentinel-1_IW_VV+VH_VV_(Raw).tiff"], ["Sentinel-1_IW_VV+VH_VH_(Raw).tiff"]),
        (["s1a-iw-grd-vv-1-001.tiff"], ["s1a-iw-grd-vh-1-002.tiff"]),
        (
            [f"{HYP3}/{HYP3}_VV.tif"],
            [f"{HYP3}/{HYP3}{end}" for end in ("_inc_map.tif", "_rgb.tif", ".png", ".kmz")],
        ),
        ([f"{OPERA}_VV.tif"], [OPERA + end for end in ("_VH.tif", "_mask.tif", ".h5", "_BROWSE.png")]),
        (["e/DAT_01.001", "r.D"], ["e/LEA_01.001", "e/VDF_DAT.001", "e/NUL_DAT.001", "r.L"]),
    ],
)
def test_scenes_are_told_from_sidecars_companions_and_temporary_names(tmp_path, scenes, others):
    assert found(tmp_path, scenes + others) == sorted(scenes)


@pytest.mark.parametrize(
    ("product", "member"),
    [
        (f"{S1}.SAFE", "preview/quick-look.png"),
        (f"{S1}/{S1}.SAFE", "manifest.safe"),
        (f"2024/{S1}", "measurement/iw-vv.tiff"),
        ("renamed", "manifest.safe"),
        ("RS2_OK1_PK2_DK3_SCWA_20220407_182127_VV_VH_SGF", "imagery_VV.tif"),
        ("RCM2_OK1_PK2_1_16M5_20220605_070317_HH_HV_GRD", "imagery/1_HH.tif"),
    ],
)
def test_a_product_is_one_scene_from_its_first_file(tmp_path, product, member):
    assert found(tmp_path, [f"{product}/{member}"]) == [product]
    assert list(find_scenes(tmp_path / product)) == [tmp_path / product]


def test_links_and_special_files_are_left_out(tmp_path):
    found(tmp_path, ["real/a.tif"])
    (tmp_path / "link.tif").symlink_to(tmp_path / "real/a.tif")
    (tmp_path / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe.tif")
    survey = survey_folder(tmp_path)
    assert survey.scenes == ["real/a.tif"]
    assert [each[:2] for each in survey.left_out] == [
        (name, "link") for name in ("link.tif", "loop", "pipe.tif")
    ]
    with pytest.raises(SceneError, match="not a regular file"):
        scene_id(tmp_path / "pipe.tif")


def test_the_id_follows_content_and_sidecars_but_not_the_name(tmp_path):
    for name in ("a.png", "b.png"):
        (tmp_path / name).write_bytes(b"the same")
    ids = [scene_id(tmp_path / "a.png")]
    assert scene_id(tmp_path / "b.png") == ids[0]
    for name, text in (("a.pgw", "1"), ("a.pgw", "2"), ("a.prj", "3"), ("a.png", "other")):
        (tmp_path / name).write_text(text)
        ids.append(scene_id(tmp_path / "a.png"))
    assert len(set(ids)) == 5
    assert {len(each) for each in ids} == {32}
    assert [path.name for path in scene_members(tmp_path / "a.png")] == ["a.png", "a.pgw", "a.prj"]


def test_files_that_detection_never_reads_do_not_change_a_products_id(tmp_path):
    product = build_sentinel1(tmp_path)
    copy = shutil.copytree(product, tmp_path / "copy.SAFE")
    found(copy, ["measurement/s1a-iw-grd-vh-002.tiff", "preview/quick-look.png", "report.pdf", ".DS_Store"])
    assert scene_id(copy) == scene_id(product)
    with next(copy.glob("measurement/*-vv-*")).open("ab") as file:
        file.write(b"!")
    assert scene_id(copy) != scene_id(product)


def test_every_byte_of_a_large_file_counts_in_its_id(tmp_path):
    path, size, ids = tmp_path / "a.tif", 64 << 20, set()
    places = (0, (32 << 20) - 1, 32 << 20, size - 1, size)
    for place in places:
        with path.open("wb") as file:
            file.truncate(size)
            file.seek(place)
            file.write(b"\1")
        ids.add(scene_id(path))
    assert len(ids) == len(places)


def test_what_is_left_out_names_its_rule(tmp_path):
    expected = {
        "pass_dem.tif": "layer",
        "x.angle.tif": "layer",
        "gulf_mask.tif": "companion",
        "b_VH.tif": "channel",
        "ICEYE_X6_SM_QLK.tif": "preview",
        "lost.tfw": "sidecar",
        "export.tif.1f2e3d4c": "temporary",
        ".cache/": "temporary",
        "lone.data/": "sidecar",
        "x.SAFE/export.tif": "in_product",
    }
    scenes = ["b_VV.tif", "export.tif.20270102", "gulf.tif", "gulf_area.tif", "my.data/c.tif", "p.dim"]
    (tmp_path / "x.SAFE").mkdir()
    (tmp_path / "x.SAFE/manifest.safe").touch()
    parts = [
        "gulf.tfw",
        "gulf.tif.aux.xml",
        "b_angle.tif",
        "p.data/VV.img",
        ".cache/a.tif",
        "lone.data/VV.hdr",
    ]
    assert found(tmp_path, [*scenes, *parts, *(name for name in expected if name[-1] != "/")]) == [
        *scenes,
        "x.SAFE",
    ]
    assert {each.name: each.rule for each in survey_folder(tmp_path).left_out} == expected


_STEMS = ["a", "a_VV", "a_VH", "a.HH", "a.angle", "a_area", "a_dem", ".a", "DAT_01", "LEA_01", "IMG-HH-x"]
_SUFFIXES = [".tif", ".tfw", ".png", ".tif.aux.xml", ".tif.aria2", ".dim", ".img", ".001", ".xml"]
_FOLDERS = ["", "", "sub/", "a.data/", "x.SAFE/", "x.tmp/", "t/IMAGEDATA/", "t/"]


@given(st.sets(st.tuples(*map(st.sampled_from, (_FOLDERS, _STEMS, _SUFFIXES))).map("".join), max_size=40))
def test_every_file_is_part_of_a_scene_or_left_out(names):
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        found(root, names)
        survey = survey_folder(root)
        parts = [name for name in survey.scenes if name.endswith("/")]
        parts += [name.removesuffix("dim") + "data/" for name in survey.scenes if name.endswith(".dim")]
        members = {member for name in survey.scenes for member in scene_members(root / name)}
        listed = [each.name for each in survey.left_out]
        for name in names:
            is_part = root / name in members or name.startswith(tuple(parts))
            is_listed = name in listed or name.startswith(tuple(each for each in listed if each[-1] == "/"))
            assert is_part or is_listed, name
            assert not (is_listed and root / name in members and "/" not in name), name


def test_a_folder_that_cannot_be_entered_is_listed_and_fails_visibly():
    script = """
import os, sys
from pathlib import Path
from slickdetect.scenes.discovery import find_scenes, survey_folder
if os.geteuid() == 0:
    os.setuid(65534)
print(survey_folder(Path(sys.argv[1])).left_out, [path.name for path in find_scenes(Path(sys.argv[1]))])
"""
    with tempfile.TemporaryDirectory() as folder:
        found(Path(folder), ["shut/a.tif"])
        Path(folder).chmod(0o755)
        Path(folder, "shut").chmod(0o644)
        output = subprocess.check_output([sys.executable, "-c", script, folder], text=True)
    assert "name='shut/', rule='unreadable'" in output
    assert "['shut']" in output
