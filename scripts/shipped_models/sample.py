"""Packs the tests' sample of chips as the real sample that ships.

Usage: python -m scripts.shipped_models.sample
"""

from pathlib import Path

from scripts.shipped_models.chips import read_chips
from slickdetect.training.real_sample import SHIPPED_SAMPLE, SampleChip, save_sample

SAMPLE = Path(__file__).parents[2] / "tests" / "data" / "chips"


def pack_sample(path):
    chips = read_chips(SAMPLE)
    # Groups go to each half in turn, those with oil first, so that both halves get every class and sea area.
    in_order = sorted(chips, key=lambda chip: (not chip.is_oil, chip.area, chip.overlap_group))
    rehearsed = list(dict.fromkeys(chip.overlap_group for chip in in_order))[::2]
    save_sample(
        [
            SampleChip(chip.name, chip.is_oil, chip.area, chip.overlap_group in rehearsed, chip.brightness)
            for chip in chips
        ],
        path,
    )


if __name__ == "__main__":
    pack_sample(SHIPPED_SAMPLE)
