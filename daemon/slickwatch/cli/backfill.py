"""`slickwatch backfill`."""

import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from slickdetect.common.outcomes import Outcome
from slickdetect.errors import UsageError
from slickwatch.cli import flags
from slickwatch.cli.scene_paths import scenes_at
from slickwatch.cli.terminal import Progress, stop_requests, tell
from slickwatch.errors import StoreError
from slickwatch.home import Home, take_lock
from slickwatch.settings import Settings, load_settings
from slickwatch.store import Store, schema
from slickwatch.store.scenes import State
from slickwatch.text import counted

_LOOK_S = 0.5
_UNFINISHED = (State.QUEUED, State.RUNNING)


def backfill(
    context: typer.Context,
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="PATH...", help="Scenes, or folders of them.")
    ] = None,
    home: flags.Home = None,
    workers: flags.Workers = None,
    cluster: flags.Cluster = None,
    no_wait: Annotated[bool, typer.Option("--no-wait", help="Only queue them, for the service.")] = False,
    cancel: Annotated[bool, typer.Option("--cancel", help="Drop the backfill that is still queued.")] = False,
) -> None:
    """Search an archive where it lies, and store the results. It publishes no alert and pages nobody.

    A running service searches it with its own settings and workers, behind every live scene. Without
    one, this command does. Run it again to go on, or to take in new files: none is searched twice.
    """
    settings = load_settings(context.params)
    found = Home.of(settings)
    if cancel == bool(paths):
        raise UsageError("name the archive's files or folders, or give --cancel alone")
    if cancel:
        with Store(found) as store:
            print(f"Dropped {counted(store.scenes.drop_queued_backfill(), 'queued scene')}.")
        return

    from slickwatch.workers.process import use_one_thread_per_library

    use_one_thread_per_library()

    from slickwatch.service.backfilling import queue_archive

    scenes = _scenes(paths or [], found, settings)
    with _opened(found) as store:
        names = queue_archive(store, scenes)
        watch = _Watch(store, names)
        if not no_wait:
            _see_through(store, found, settings, watch)
        raise typer.Exit(_report(store, found, names, may_be_unfinished=no_wait))


def _scenes(paths: list[Path], home: Home, settings: Settings) -> list[Path]:
    inbox, root = home.watched_inbox(settings).resolve(), home.root.resolve()
    scenes = []
    for path in paths:
        if not path.exists():
            raise UsageError(f"there is no file or folder {path}")
        scenes += scenes_at(path.resolve())
    if live := next((scene for scene in scenes if scene.is_relative_to(inbox)), None):
        raise UsageError(f"{live} is in the inbox, where scenes are live; keep an archive elsewhere")
    return [scene for scene in scenes if not scene.is_relative_to(root / home.reports.name)]


def _opened(home: Home) -> Store:
    """A home that no service has prepared gets its database here."""
    with suppress(StoreError):
        return Store(home)
    with home.locked():
        schema.migrate(home.database)
    return Store(home)


class _Watch:
    """Shows the progress of these scenes, whichever process searches them."""

    def __init__(self, store: Store, names: list[str]) -> None:
        self._store, self._looked_at = store, time.monotonic()
        known = store.scenes.backfilled()
        self._left = {name for name in names if known[name].state in _UNFINISHED}
        self._total, self._problems = len(self._left), list[str]()
        self._stops = stop_requests()
        self.progress = Progress("scenes")

    def goes_on(self, problems: list[str]) -> bool:
        if time.monotonic() > self._looked_at + _LOOK_S:
            self._left &= self._store.scenes.unfinished_backfill()
            self._looked_at = time.monotonic()
            if problems and problems != self._problems:
                self.progress.clear()
                tell("; ".join(problems))
            self._problems = problems
            self.progress.show(self._total - len(self._left), self._total)
        return bool(self._left) and not self._stops


def _see_through(store: Store, home: Home, settings: Settings, watch: _Watch) -> None:
    from slickwatch.service.backfilling import search_alone

    with watch.progress:
        while watch.goes_on((home.read_running() or {"health": {"problems": []}})["health"]["problems"]):
            with (home.root / "backfill.lock").open("a") as lock:
                if not home.is_running() and take_lock(lock, patience_s=0.1):
                    search_alone(store, home, settings, watch.goes_on)
            time.sleep(_LOOK_S / 5)


def _report(store: Store, home: Home, names: list[str], *, may_be_unfinished: bool) -> int:
    """Returns the exit code."""
    known = store.scenes.backfilled()
    ends: Counter[str] = Counter()
    for name in names:
        scene = known.get(name)
        if scene is None or scene.state in _UNFINISHED:
            ends["queued" if scene else "dropped"] += 1
        else:
            ends[Outcome(scene.outcome).words if scene.state is State.DONE else scene.state] += 1
            if scene.state is State.FAILED:
                tell(f"{name} could not be searched: {scene.reason}")
    print(f"{counted(len(names), 'scene')}: {', '.join(f'{n:,} {end}' for end, n in ends.most_common())}.")
    if ends["queued"]:
        who = "The service goes on with them" if home.is_running() else "The next `run` or `backfill` goes on"
        print(f"{who}; `slickwatch backfill --cancel` drops them.")
    return 1 if ends[State.FAILED] or ends["dropped"] or (ends["queued"] and not may_be_unfinished) else 0
