import shapely

from slickwatch.service.same_acquisition import note_acquisition
from slickwatch.store import Store
from tests.support.service import new_home


def report(name, west=None, width=2.0, acquired="2024-01-02T03:04:05Z", evidence=None):
    footprint = None if west is None else shapely.geometry.mapping(shapely.box(west, 0, west + width, 2))
    scene = {"name": name, "acquired": acquired, "platform": None, "footprint": footprint}
    features = [{"properties": {"evidence": evidence, "pixel_outline": []}}] if evidence else []
    return {"id": name, "scene": scene, "features": features}


def test_a_crop_is_the_same_acquisition_but_a_neighbouring_tile_or_another_pass_is_not(tmp_path):
    reports = [
        report("whole", west=0),
        report("crop", west=1, width=0.5),
        report("neighbour", west=1.9),
        report("next pass", west=0, acquired="2024-01-14T03:04:05Z"),
    ]
    with Store(new_home(tmp_path)) as store:
        assert [note_acquisition(store.acquisitions, each) for each in reports] == [None, "whole", None, None]


def test_without_a_place_only_an_identical_best_region_counts(tmp_path):
    reports = [
        report("a"),
        report("b"),
        *(report(name, evidence=value) for name, value in ("c1", "d2", "e1")),
    ]
    with Store(new_home(tmp_path)) as store:
        assert [note_acquisition(store.acquisitions, each) for each in reports] == [None] * 4 + ["c"]
