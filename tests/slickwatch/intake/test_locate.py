import os
import tempfile
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from slickdetect.scenes.discovery import find_scenes
from slickwatch.intake.locate import scene_of

_NAMES = [
    *("a.tif", "a.tif.aria2", "a.tif.part", "a.tfw", "a.png", "a_mask.tif", "a_dem.tif", ".a.tif.Xy12Zq"),
    *("a_VV.tif", "a_VH.tif", "a_hh.tif", "a_hv.tif", "a_area.tif", "a.zip", "a_preview.png", "junk"),
    *("s1a-iw-grd-vv-001.tiff", "s1a-iw-grd-vh-002.tiff", "sub/a.tif", "sub.tmp/a.tif", "sub/deep/b.jpg"),
    *("x.SAFE/manifest.safe", "x.SAFE/measurement/a.tiff", "sub/rs2/product.xml", "sub/rs2/imagery_HH.tif"),
    *(
        "p.dim",
        "p.data/Sigma0_VV.img",
        "p.data/notes.tif",
        "t/IMAGEDATA/i.tif",
        "t/PREVIEW/b.tif",
        "z/.zgroup",
    ),
    *("z/grd/0.0", "r/measurement/iw-vv.rtc.tiff", "r/measurement/other.tif", "e.VV.tif", "e.angle.tif"),
]


@given(st.sets(st.sampled_from(_NAMES), min_size=8))
def test_asking_path_by_path_agrees_with_listing_the_folders(names):
    with tempfile.TemporaryDirectory() as folder:
        inbox = Path(folder)
        for name in names:
            (inbox / name).parent.mkdir(parents=True, exist_ok=True)
            (inbox / name).touch()
        listed = {str(path.relative_to(inbox)) for path in find_scenes(inbox)}
        assert {scene_of(inbox, name) for name in names} - {None} == listed


def test_links_and_pipes_are_not_scenes(tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "real" / "a.tif").touch()
    (tmp_path / "link.tif").symlink_to(tmp_path / "real" / "a.tif")
    (tmp_path / "folder").symlink_to(tmp_path / "real")
    os.mkfifo(tmp_path / "pipe.tif")
    assert {scene_of(tmp_path, name) for name in ("link.tif", "folder/a.tif", "pipe.tif", "absent.tif")} == {
        None
    }


def test_a_chunk_among_hundreds_belongs_to_its_store(tmp_path):
    (tmp_path / "store").mkdir()
    for name in (".zarray", *(f"0.{chunk}" for chunk in range(900))):
        (tmp_path / "store" / name).touch()
    assert scene_of(tmp_path, "store/0.7") == "store"


def test_a_link_hides_no_file_beside_it(tmp_path):
    (tmp_path / "a_VH.tif").touch()
    (tmp_path / "a_VV.tif").symlink_to(tmp_path / "a_VH.tif")
    assert [path.name for path in find_scenes(tmp_path)] == [scene_of(tmp_path, "a_VH.tif")] == ["a_VH.tif"]
