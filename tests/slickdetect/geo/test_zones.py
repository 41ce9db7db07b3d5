import json

import pytest
import shapely

from slickdetect.errors import UsageError
from slickdetect.geo.zones import Zones, load_zones

ZONES = Zones(
    [
        ("Reef", shapely.box(0, 0, 2, 2) - shapely.box(0.2, 0.2, 0.4, 0.4)),
        ("Port", shapely.box(1, 0, 3, 2)),
        ("Fiji", shapely.box(179, 0, 180, 1) | shapely.box(-180, 0, -179, 1)),
    ]
)


def test_names_come_once_each_in_the_files_order():
    assert ZONES.names_touching(shapely.box(-180, 0, 180, 1)) == ["Reef", "Port", "Fiji"]
    assert ZONES.names_touching(shapely.box(0.25, 0.25, 0.35, 0.35)) == []


def test_points():
    assert ZONES.touches_points([1.5, 0.3, 180.5, 50], [1, 0.3, 0.5, 0]).tolist() == [
        True,
        False,
        True,
        False,
    ]
    assert ZONES.touches_points([], []).shape == (0,)


def test_a_file_is_read_again_only_when_changed_and_its_id_follows_its_meaning(tmp_path):
    path = tmp_path / "zones.geojson"

    def save(area, indent=None):
        path.write_text(json.dumps(shapely.geometry.mapping(area), indent=indent))
        return load_zones(path)

    first = save(shapely.box(0, 0, 1, 1))
    assert load_zones(path) is first
    assert save(shapely.box(0, 0, 1, 1, ccw=False), indent=2).id == first.id
    assert save(shapely.box(0, 0, 1, 2)).id != first.id
    path.unlink()
    with pytest.raises(UsageError, match="No such file"):
        load_zones(path)
