"""The process that indexes the service's AIS, and updates the reports that it came too late for."""

import os
import pickle
import sqlite3
import sys
import time
from contextlib import suppress
from dataclasses import replace

import structlog

from slickdetect.context.ais.index import AisIndex, Entry
from slickdetect.context.ais.positions import searcher
from slickdetect.errors import SlickError
from slickwatch.home import Home
from slickwatch.monitoring.logs import configure_logs
from slickwatch.service.ais_keeper import ais_problem, note_problem
from slickwatch.service.late_ais import LateAis
from slickwatch.settings import Settings
from slickwatch.store import Store
from slickwatch.workers.process import follow_parent

log = structlog.get_logger("slickwatch.ais")

_LEAST_REST_S, _MOST_REST_S = 1.0, 120.0
# A file that keeps growing is indexed again and again, so the job rests longer than it works.
_REST_A_SECOND_WORKED = 4
# A file that is being copied looks cut short.
_COPYING_S = 60


def main(settings: Settings) -> None:
    """Runs until it is killed, which is safe at any moment."""
    assert settings.ais is not None
    home = Home.of(settings)
    index = AisIndex(settings.ais, home.ais_index)
    options = replace(settings.detection_options(), context_wait_s=settings.scene_timeout)
    with Store(home) as store:
        late = LateAis(store, options, settings.keep_ais_days)
        while True:
            started = time.process_time()
            try:
                entries = index.update(late.wanted_hours(), settings.keep_ais_days, _log_file)
                late.update_reports(entries)
                problem = _refused_feed(index, entries)
            except (SlickError, OSError, sqlite3.OperationalError) as error:
                problem = f"new AIS is not being used: {error}"
            if problem != ais_problem(home, settings):
                with suppress(OSError):
                    note_problem(home, problem)
            worked = time.process_time() - started
            time.sleep(min(max(_REST_A_SECOND_WORKED * worked, _LEAST_REST_S), _MOST_REST_S))


def _log_file(entry: Entry) -> None:
    if entry.refusal:
        log.warning("AIS file refused", name=entry.name, reason=entry.refusal)
    else:
        log.info("AIS file indexed", name=entry.name, positions=entry.positions, lines=entry.lines)


def _refused_feed(index: AisIndex, entries: list[Entry]) -> str | None:
    """An old file that was refused is no trouble now. The newest shows what the feed delivers."""
    if refused := {entry.key: entry for entry in entries if entry.refusal}:
        for key, path in list(index.files().items())[:1]:
            if key in refused and path.stat().st_mtime < time.time() - _COPYING_S:
                return f"the newest AIS file, {refused[key].name}, was not read: {refused[key].refusal}"
    return None


if __name__ == "__main__" and follow_parent(int(sys.argv[1])):
    configure_logs()
    searcher()
    os.nice(10)
    main(pickle.load(sys.stdin.buffer))
