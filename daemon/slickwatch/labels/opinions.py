"""Verdicts and kinds as people write them."""

import re
import time
import unicodedata

from slickdetect.common.text import printable
from slickwatch.labels import LabelError
from slickwatch.store.labels import Kind, Opinion, Verdict

MOST_NOTE_CHARACTERS, MOST_NAME_CHARACTERS = 10_000, 200

_VERDICT_WORDS = {
    Verdict.OIL: "oil oilspill oilslick spill slick yes true 1",
    Verdict.LOOK_ALIKE: "lookalike lookalikes nooil notoil nonoil falsealarm clean no false 0",
    Verdict.UNSURE: "unsure uncertain unknown notsure maybe ?",
}
_VERDICTS = {word: verdict for verdict, words in _VERDICT_WORDS.items() for word in words.split()}
_KINDS = {kind.replace("-", ""): kind for kind in Kind} | {"rain": Kind.RAIN_CELL, "film": Kind.NATURAL_FILM}


def verdict_named(text: str) -> Verdict | None:
    """A kind means a look-alike."""
    word = _plain(text)
    return Verdict.LOOK_ALIKE if word in _KINDS else _VERDICTS.get(word)


def opinion_of(
    verdict: str, who: str, kind: str | None = None, note: str | None = None, at: float | None = None
) -> Opinion:
    """Checks what someone said. A kind in place of the verdict means a look-alike of that kind."""
    named = verdict_named(verdict)
    kind = kind or (verdict if _plain(verdict) in _KINDS else None)
    if named is None:
        raise LabelError(f"{verdict!r} is no verdict: write oil, look-alike or unsure")
    if kind and _plain(kind) not in _KINDS:
        raise LabelError(f"{kind!r} is no kind of look-alike: write one of {', '.join(Kind)}")
    if kind and named is not Verdict.LOOK_ALIKE:
        raise LabelError(f"only a look-alike has a kind, and this verdict is {named}")
    if note and len(note) > MOST_NOTE_CHARACTERS:
        raise LabelError(f"a note may have {MOST_NOTE_CHARACTERS:,} characters, and this has {len(note):,}")
    return Opinion(
        named.value,
        _KINDS[_plain(kind)].value if kind else None,
        (note or "").strip().encode(errors="replace").decode() or None,
        checked_name(who),
        time.time() if at is None else at,
    )


def checked_name(who: str) -> str:
    """A reviewer's name as it is stored, or a LabelError."""
    if not 0 < len(who.strip()) <= MOST_NAME_CHARACTERS:
        raise LabelError(f"say who gives the verdict, in at most {MOST_NAME_CHARACTERS} characters")
    return printable(who.strip())


def _plain(text: str) -> str:
    return re.sub(
        r"^([01])[.,]0+$|[\s_\-\u2010-\u2015]+",
        r"\1",
        unicodedata.normalize("NFKC", text).strip().rstrip(".").casefold(),
    )
