"""A notice as plain text, Markdown or an e-mail's HTML, within a service's size."""

import re
from collections.abc import Callable
from html import escape

from apprise import NotifyFormat
from apprise.conversion import convert_between

from slickdetect.common.text import printable
from slickwatch.notify.notice import Fact, Notice

# Chat services call a whole room for these, even in plain text.
_CALL_TO_ALL = re.compile(r"@(?=everyone|here|channel|all\b|room\b)", re.IGNORECASE)
_LONGEST_FACT = 1000
_SHORTEST_NAME = 16
_COLOURS = {"info": "#33658a", "success": "#2e7d32", "warning": "#b3261e", "failure": "#8a5a00"}
_OPEN = "Open in the console"


def as_text(notice: Notice, link: str | None) -> str:
    lines = [f"{fact.label}: {fact.text}" for fact in _facts(notice)]
    return "\n".join([*lines, *filter(None, [link])])


def as_markdown(notice: Notice, link: str | None) -> str:
    lines = [
        f"**{fact.label}:** {convert_between(NotifyFormat.TEXT, NotifyFormat.MARKDOWN, fact.text)}"
        for fact in _facts(notice)
    ]
    return "\n\n".join([*lines, *([f"[{_OPEN}]({link})"] if link else [])])


def as_short_text(notice: Notice, link: str | None, fits: Callable[[str], bool]) -> str:
    """The scene's name, and then each brief fact and the link that still fits whole."""
    name = whole_name = _plain(notice.scene or "")
    for length in range(len(name) - 1, _SHORTEST_NAME - 1, -1):
        if fits(name):
            break
        name = _elided(whole_name, length)
    briefs = [_plain(fact.brief) for fact in notice.facts if fact.brief]
    text = name
    # The first two say most: wind and land, or the largest slicks of a summary.
    for part in filter(None, [*briefs[:2], link, *briefs[2:]]):
        if fits(longer := f"{text}\n{part}".lstrip()):
            text = longer
        elif not text and part is not link:
            text = next((cut for end in range(len(part), 0, -1) if fits(cut := f"{part[:end]}...")), "")
    return text


def as_email(notice: Notice, title: str, link: str | None, picture: str | None) -> str:
    """One column with inline styles, which is what mail programs show. `picture` is an attachment's name."""
    colour = _COLOURS[notice.severity]
    heading = " ".join(
        f'<span style="display:inline-block">{escape(part)}</span>' for part in re.split("(?<=[,:]) ", title)
    )
    # Not a table: Apprise makes the plain-text part from this, and would part each label from its text.
    rows = "".join(
        '<div style="padding:4px 0 4px 6.5em;word-break:break-word">'
        f'<span style="float:left;margin-left:-6.5em;color:#555">{fact.label}:</span> '
        f"{escape(fact.text)}</div>"
        for fact in _facts(notice)
    )
    image = picture and (
        f'<p><img src="cid:{escape(picture)}" alt="Radar close-up of the slick" '
        'style="width:100%;height:auto;border-radius:6px"></p>'
    )
    button = link and (
        f'<p><a href="{escape(link)}" style="display:block;padding:12px;border-radius:6px;text-align:center;'
        f'background:{colour};color:#fff;text-decoration:none;font-weight:bold">{_OPEN}</a></p>'
    )
    address = link and f'<p style="font-size:12px;color:#555;word-break:break-all">{escape(link)}</p>'
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width,initial-scale=1"></head>'
        '<body style="margin:0">'
        '<div style="max-width:560px;margin:auto;padding:12px;font:15px/1.35 sans-serif">'
        f'<h1 style="margin:0 0 8px;font-size:19px;color:{colour}">{heading}</h1>'
        f"{rows}{button or ''}{image or ''}{address or ''}</div></body></html>"
    )


def _facts(notice: Notice) -> list[Fact]:
    facts = [*notice.facts, *([Fact("Scene", notice.scene)] if notice.scene else [])]
    return [Fact(fact.label, _plain(fact.text)) for fact in facts]


def _plain(text: str) -> str:
    return _CALL_TO_ALL.sub("@\u200b", _elided(printable(text), _LONGEST_FACT))


def _elided(text: str, length: int) -> str:
    """Both ends stay, because the names of one satellite's scenes differ at the end."""
    if len(text) <= length:
        return text
    end = (length - 3) // 2
    return f"{text[: length - 3 - end]}...{text[-end:]}"
