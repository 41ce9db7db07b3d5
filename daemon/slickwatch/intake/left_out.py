"""The files in the inbox that are part of no scene, as `status` and the console list them."""

import threading
from collections import Counter
from contextlib import suppress
from pathlib import Path
from queue import Empty, Queue

from slickdetect.common.text import printable
from slickdetect.scenes.contents import contents_of
from slickdetect.scenes.discovery import survey
from slickwatch.text import Json

_PATIENCE_S = 20
# The rules that leave out nothing but what routinely comes with a scene. They are listed last.
_ROUTINE = ("sidecar", "channel")


def left_out_of(inbox: Path, limit: int) -> Json:
    """Lists the inbox afresh, so it holds whether or not the service runs. A hung mount cannot hang it."""
    answer: Queue[Json] = Queue()
    threading.Thread(target=lambda: answer.put(_list(inbox, limit)), daemon=True).start()
    with suppress(Empty):
        return answer.get(timeout=_PATIENCE_S)
    return _unlisted(f"the inbox was not listed within {_PATIENCE_S} seconds")


def _list(inbox: Path, limit: int) -> Json:
    try:
        left_out = survey(contents_of(inbox)).left_out
    except OSError as error:
        return _unlisted(f"the inbox cannot be read: {error.strerror}")
    by_rule = Counter(each.rule for each in left_out)
    # The rarest rules come first, so that a thousand previews do not hide one link.
    left_out.sort(key=lambda each: (each.rule in _ROUTINE, by_rule[each.rule]))
    files = [{key: printable(text) for key, text in each._asdict().items()} for each in left_out[:limit]]
    return {"count": len(left_out), "by_rule": dict(by_rule), "files": files, "problem": None}


def _unlisted(problem: str) -> Json:
    return {"count": None, "by_rule": {}, "files": [], "problem": problem}
