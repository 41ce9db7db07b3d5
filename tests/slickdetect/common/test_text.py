import os
from unicodedata import category

from hypothesis import given
from hypothesis import strategies as st

from slickdetect.common.text import printable


@given(st.binary().map(os.fsdecode) | st.text(st.characters()))
def test_any_text_becomes_one_line_of_utf8_without_controls(text):
    shown = printable(text).encode().decode()
    assert not {category(character) for character in shown} & {"Cc", "Zl", "Zp"}


def test_only_what_cannot_be_shown_is_escaped():
    for name in ("Ålesund 海.tif", "10.00\u202fAM.png", "Zone\xa0A", "海\u3000図", "half\u200cspace"):
        assert printable(name) == name
    assert printable("\ud800 \u202efit.exe") == r"\ud800 \u202efit.exe"
    assert printable(os.fsdecode(b"\xc5lesund\x1b[2J\n.tif")) == r"\xc5lesund\x1b[2J\n.tif"
