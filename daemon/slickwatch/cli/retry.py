"""`slickwatch retry` and `slickwatch reprocess`."""

import os
import time
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated

import typer

from slickdetect.common.text import printable
from slickdetect.errors import UsageError
from slickwatch.cli import flags
from slickwatch.cli.terminal import tell
from slickwatch.home import Home
from slickwatch.settings import Settings, load_settings
from slickwatch.store import Store
from slickwatch.store.scenes import State
from slickwatch.text import counted

_SCENES_A_COMMIT = 1000

Names = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[NAME]...", help="Names as `status` shows them, paths, or patterns such as 'S1A*'."
    ),
]


def retry(context: typer.Context, names: Names = None, home: flags.Home = None) -> None:
    """Queue failed scenes again: those named, or else all."""
    _queue_again(load_settings(context.params), names or [], State.FAILED, arrived_after=0)


def reprocess(
    context: typer.Context,
    names: Names = None,
    days: Annotated[
        float | None, typer.Option(metavar="N", min=0, help="Only scenes that arrived in the last N days.")
    ] = None,
    home: flags.Home = None,
) -> None:
    """Search scenes again with the model and settings now in force.

    A new report supersedes the old one, and alerts like any other. If neither the model nor a setting has
    changed, the old report stands and no alert is repeated.
    """
    if not names and days is None:
        raise UsageError("name the scenes, or give --days N; '*' stands for all")
    arrived_after = 0 if days is None else time.time() - days * 86_400
    _queue_again(load_settings(context.params), names or [], State.DONE, arrived_after)


def _queue_again(settings: Settings, patterns: list[str], state: State, arrived_after: float) -> None:
    home = Home.of(settings)
    home.require()
    inbox = home.watched_inbox(settings)
    with Store(home) as store:
        # Not those that have left the inbox: a search that cannot happen must not undo a good result.
        reports = store.scenes.names(state, arrived_after)
        if state is State.DONE:  # A scene that was moved lives on as a duplicate.
            reports |= store.scenes.names(State.DUPLICATE, arrived_after)
        candidates = [name for name in reports if os.path.lexists(inbox / name)]
        matches = {pattern: _matching(candidates, pattern, inbox) for pattern in patterns}
        wanted = set().union(*matches.values()) if patterns else set(candidates)
        # One name for each content, and the original's if it is there.
        chosen = sorted(
            {reports[name] or name: name for name in reversed(candidates) if name in wanted}.values()
        )
        for first in range(0, len(chosen), _SCENES_A_COMMIT):
            with store.transaction():
                for name in chosen[first : first + _SCENES_A_COMMIT]:
                    store.scenes.queue_again(name)
    when = "" if home.is_running() or not chosen else " The service takes them up when it next starts."
    print(f"Queued {counted(len(chosen), 'scene')} again.{when}")
    unmatched = [pattern for pattern, found in matches.items() if not found]
    for pattern in unmatched:
        tell(f"no {state} scene in the inbox matches {pattern}; see `slickwatch status`")
    raise typer.Exit(1 if unmatched else 0)


def _matching(names: list[str], pattern: str, inbox: Path) -> list[str]:
    as_path = os.path.relpath(pattern or ".", inbox)
    exact = [name for name in names if pattern.rstrip("/") == printable(name) or as_path == name]
    return exact or [name for name in names if fnmatchcase(printable(name), pattern)]
