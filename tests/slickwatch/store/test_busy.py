import sqlite3
import threading
from contextlib import closing, contextmanager
from functools import partial

import pytest
import zmq

from slickwatch.alerts.replay import serve_replay
from slickwatch.alerts.sockets import Listener
from slickwatch.cli import main
from slickwatch.service.child import free_addresses
from slickwatch.settings import Settings
from slickwatch.store import Store, schema
from slickwatch.store.checkpoints import checkpoint
from slickwatch.upkeep.retention import keep_pruning
from tests.support.console import add_result
from tests.support.service import ask_replay, new_home


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setattr(schema, "_PATIENCE_S", 0.01)
    return new_home(tmp_path)


@contextmanager
def locked(home, mode="EXCLUSIVE"):
    with closing(sqlite3.connect(home.database, isolation_level=None)) as other:
        other.execute(f"PRAGMA locking_mode = {'EXCLUSIVE' if mode == 'EXCLUSIVE' else 'NORMAL'}")
        other.execute(f"BEGIN {mode}")
        yield


@contextmanager
def started_while_locked(home, work):
    stopping = threading.Event()
    thread = threading.Thread(target=work, args=(stopping,))
    try:
        with locked(home):
            thread.start()
            thread.join(0.5)
        yield thread
    finally:
        stopping.set()
        thread.join()


def test_retention_outlives_a_busy_database(home):
    with started_while_locked(home, partial(keep_pruning, home, Settings)) as thread:
        assert thread.is_alive()


def test_replay_answers_once_the_database_is_free(home):
    (address,) = free_addresses(1)
    with zmq.Context() as context:
        listener = Listener(context, zmq.ROUTER, address, 4, None)
        with started_while_locked(home, partial(serve_replay, listener, home)):
            assert ask_replay(address, {"after": None})[0]["status"] == "ok"


def test_a_writer_gets_in_while_the_recent_reports_are_read(home):
    with Store(home) as reader, Store(home) as writer:
        with writer.transaction():
            ids = [add_result(writer, number, 0.1)["id"] for number in range(45)]
        reader.connection.set_trace_callback(lambda _query: writer.outbox.append("scene", b'{"schema":1}'))
        rows = reader.models.recent_results(0, 42)
        assert [row["report_id"] for row in rows] == ids[:2:-1]
        assert writer.outbox.head().seq > 4


def test_a_command_tells_of_a_busy_database_in_one_line(home, monkeypatch, capsys):
    labels = home.root / "labels.csv"
    labels.write_text(f'scene_id,verdict,pixel_outline\n{"a" * 32},oil,"POLYGON((0 0,9 0,9 9,0 0))"\n')
    monkeypatch.setattr("sys.argv", ["slickwatch", "labels", "import", str(labels), "--home", str(home.root)])
    with locked(home, "IMMEDIATE"), pytest.raises(SystemExit, match="1"):
        main()
    (line,) = capsys.readouterr().err.splitlines()
    assert "database is locked; try again" in line


def test_an_outside_reader_holds_up_no_message_and_the_log_is_emptied_after_it(home):
    body, log = b'{"filler":"%s"}' % (b"x" * 1_000_000), home.root / "slickwatch.db-wal"
    with Store(home) as store:
        with closing(sqlite3.connect(home.database, isolation_level=None)) as outsider:
            outsider.execute("BEGIN")
            outsider.execute("SELECT count(*) FROM outbox").fetchall()
            for _ in range(20):
                store.outbox.append("alert", body)
            assert not checkpoint(home)
        assert log.stat().st_size > 20_000_000
        assert checkpoint(home)
        store.outbox.append("alert", body)
        assert (store.outbox.head().seq, log.stat().st_size < 10_000_000) == (21, True)
