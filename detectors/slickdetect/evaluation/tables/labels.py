"""What the words and numbers in a label column mean."""

from collections.abc import Sequence

from slickdetect.common.verdicts import AMBIGUOUS_TOGETHER, NOT_OIL, OIL, OIL_NOUNS, UNSURE, plain_word
from slickdetect.errors import TrainingError, UsageError

_UNLABELLED = UNSURE | {"", "na", "n/a", "#n/a", "nan", "null"}


def read_labels(
    cells: Sequence[str], lines: list[int], title: str, positive: str | None
) -> list[bool | None]:
    """True for oil, False for not, None for no label. `positive` names oil; all else is then not oil."""
    word_of = {cell: plain_word(cell) for cell in dict.fromkeys(cells)}
    words = set(word_of.values()) - _UNLABELLED
    shown = ", ".join(f"{word!r:.20}" for word in sorted(words)[:6]) + (", ..." if len(words) > 6 else "")
    if not words:
        raise TrainingError(f"{title} holds no labels: name the label's column with --label")
    oil, unknown = words & OIL, words - OIL - NOT_OIL
    if positive is not None:
        oil = words & {plain_word(positive)}
        if not oil:
            raise UsageError(f"no label in {title} is {positive!r}: it holds {shown}")
    elif unknown and not (len(words) == 2 and oil & set(OIL_NOUNS)):
        line, cell = next((n, cell) for n, cell in zip(lines, cells, strict=True) if word_of[cell] in unknown)
        raise TrainingError(
            f"cannot tell whether {cell!r:.40} on line {line} means oil ({title} holds {shown}): "
            "name the label's column with --label, or oil's label with --positive"
        )
    elif words >= AMBIGUOUS_TOGETHER:
        raise TrainingError(f"{title} holds 1, 0 and -1: if both 0 and -1 mean no oil, give --positive 1")
    if not oil or oil == words:
        raise TrainingError(f"{title} holds only {shown}: both oil and no-oil examples are needed")
    meaning = {cell: None if word not in words else word in oil for cell, word in word_of.items()}
    return [meaning[cell] for cell in cells]
