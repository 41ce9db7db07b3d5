"""The regions of searched scenes, to score with another model than the one that searched them."""

from slickdetect.common.arrays import Array
from slickdetect.model import Model
from slickdetect.reports.region_table import RegionTable
from slickwatch.store import Store


def unmuted_features(store: Store, report_id: str, model: Model) -> Array | None:
    """Of the regions that are not muted. None where they are gone, or the model measures others."""
    row = store.labels.stored_regions(report_id)
    if row is None or not row["regions"]:
        return None
    table = RegionTable.from_bytes(row["regions"])
    return table.features[~table.facts["muted"]] if table.suits(model) else None
