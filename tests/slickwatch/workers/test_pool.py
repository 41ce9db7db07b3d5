import os
import signal
import sys
import time
from functools import partial
from types import SimpleNamespace

import psutil
import pytest

from slickwatch.errors import DeadlineError, WorkerError
from slickwatch.workers.pool import Limits, WorkerPool
from slickwatch.workers.process import is_stopped
from tests.support.service import PATIENCE_S, wait_for


@pytest.fixture
def pool():
    with WorkerPool(2, prepare=int) as pool:
        wait_for(lambda: pool.ready == 2)
        yield pool


def test_results_and_errors_come_back(pool):
    executor = pool.within(Limits(PATIENCE_S))
    assert list(executor.map(abs, range(-50, 0))) == list(range(50, 0, -1))
    with pytest.raises(ValueError, match="invalid literal"):
        executor.submit(int, "x").result()
    with pytest.raises(Exception, match=r"pickle|local"):
        executor.submit(lambda: 0).result()
    assert executor.submit(int, "7", base=8).result() == 7


def test_a_death_costs_only_its_own_task_and_the_worker_is_replaced(pool):
    executor = pool.within(Limits(PATIENCE_S))
    bystander = executor.submit(time.sleep, 0.3)
    with pytest.raises(WorkerError, match="Segmentation fault"):
        executor.submit(signal.raise_signal, signal.SIGSEGV).result()
    assert bystander.result() is None
    wait_for(lambda: pool.ready == 2)


def test_a_worker_killed_while_idle_costs_no_task(pool):
    victim = psutil.Process(pool.within(Limits(PATIENCE_S)).submit(os.getpid).result())
    victim.kill()
    wait_for(lambda: not psutil.pid_exists(victim.pid))
    assert list(pool.within(Limits(PATIENCE_S)).map(abs, [-1] * 20)) == [1] * 20


def test_a_task_is_stopped_at_its_deadline(pool):
    hung = [pool.within(Limits(0.3)).submit(time.sleep, 3600) for _ in range(3)]
    assert [type(task.exception()) for task in hung] == [DeadlineError] * 3
    assert pool.within(Limits(PATIENCE_S)).submit(abs, -1).result() == 1


def test_waiting_for_a_worker_does_not_use_up_a_tasks_time(pool, monkeypatch):
    executor, an_hour_on = pool.within(Limits(PATIENCE_S)), time.monotonic() + 3600
    monkeypatch.setattr("slickwatch.workers.pool.time", SimpleNamespace(monotonic=lambda: an_hour_on))
    assert executor.submit(abs, -1).result() == 1


def test_closing_fails_what_is_unfinished():
    with WorkerPool(1, prepare=int) as pool:
        unfinished = [pool.within(Limits(PATIENCE_S)).submit(time.sleep, 3600) for _ in range(2)]
        wait_for(unfinished[0].running)
    assert all(isinstance(task.exception(0), WorkerError) for task in unfinished)


def test_tasks_fail_when_no_worker_can_start():
    with WorkerPool(1, prepare=partial(sys.exit, 1)) as pool, pytest.raises(WorkerError, match="started"):
        pool.within(Limits(PATIENCE_S)).submit(abs, -1).result()


def test_a_suspended_idle_worker_is_replaced_at_no_cost_to_the_task():
    with WorkerPool(1, int) as pool:
        first = pool.within(Limits(600)).submit(os.getpid).result(60)
        os.kill(first, signal.SIGSTOP)
        wait_for(lambda: is_stopped(first))
        assert pool.within(Limits(600)).submit(len, bytes(5_000_000)).result(60) == 5_000_000


def test_a_worker_that_freezes_while_it_is_sent_a_task_times_out(monkeypatch):
    monkeypatch.setattr("slickwatch.workers.pool.is_stopped", lambda _pid: False)  # as under a debugger
    with WorkerPool(1, int) as pool:
        first = pool.within(Limits(600)).submit(os.getpid).result(60)
        os.kill(first, signal.SIGSTOP)
        with pytest.raises(DeadlineError):
            pool.within(Limits(0.3)).submit(len, bytes(5_000_000)).result(60)
        assert pool.within(Limits(600)).submit(os.getpid).result(60) != first
