"""A short, seeded run of the fuzzing harnesses. scripts/fuzz.py runs them for minutes, guided by coverage."""

import random

import pytest

from tests.support.fuzzing import PARSERS, damaged


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("parser", PARSERS)
def test_a_damaged_file_gives_a_result_or_a_reason(parser, tmp_path):
    chance = random.Random(0)
    for sample in PARSERS[parser](tmp_path):
        for _ in range(4 if parser in ("products", "headers") else 40):
            sample.read_with(damaged(sample.good, chance, keep_length=bool(sample.head_bytes)))
