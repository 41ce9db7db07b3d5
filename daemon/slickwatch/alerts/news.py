"""What an alert says that no earlier alert did. `report["new"]` is the answer when no filter applies."""

from collections.abc import Callable

from slickwatch.text import Json


def new_regions(report: Json, is_wanted: Callable[[Json], bool] = lambda _region: True) -> list[Json]:
    """The properties of the wanted regions of which no wanted part has alerted before.

    `is_wanted` may read `area_km2` and `zones`. So whoever passed over the small first half of a slick, or
    the half outside their zone, still hears of the other.
    """
    regions = (feature["properties"] for feature in report["features"])
    return [
        region
        for region in regions
        if is_wanted(region) and not any(map(is_wanted, region.get("same_slick_as", ())))
    ]
