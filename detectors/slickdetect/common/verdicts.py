"""The words that people write for a verdict. Evaluation tables and label imports share them."""

import re
import unicodedata

OIL_NOUNS = ("oil", "spill", "oilspill", "slick", "oilslick")
OIL = {"1", "true", "t", "yes", "y", "positive", "pos", *OIL_NOUNS}
NOT_OIL = {
    *("0", "-1", "false", "f", "no", "n", "negative", "neg", "lookalike", "lookalikes", "falsealarm"),
    *("clean", "sea", "calm", "raincell", "rain", "naturalfilm", "film", "wake", "ice", "other"),
    *(denial + noun for denial in ("no", "non", "not") for noun in OIL_NOUNS),
}
UNSURE = {"?", "unsure", "uncertain", "unknown", "notsure", "maybe"}
# Where all three occur, one of the last two may mean "unsure".
AMBIGUOUS_TOGETHER = {"1", "0", "-1"}


def plain_word(text: str) -> str:
    """As the sets above spell it: "Look-alike." becomes "lookalike", and "1,0" becomes "1"."""
    word = unicodedata.normalize("NFKC", text).strip().strip("'\"").strip().rstrip(".").casefold()
    word = re.sub(r"[\u2010-\u2015\u2212]", "-", word)
    try:
        return f"{float(word.replace(',', '.')):.15g}"
    except ValueError:
        return re.sub(r"[\s_-]", "", word)
