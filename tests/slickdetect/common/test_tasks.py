import threading
from concurrent.futures import ThreadPoolExecutor

from slickdetect.common.tasks import Tasks


def test_spare_steps_run_beside_a_lone_step_and_only_once():
    started, last_has_run = [], threading.Event()

    def spare(number):
        started.append(number)
        if number == 2:
            last_has_run.set()
        return number * 10

    with ThreadPoolExecutor(2) as executor, Tasks(executor) as tasks:
        results = tasks.spare(spare, [(0,), (1,), (2,)])
        assert started == []
        assert tasks.run(last_has_run.wait, 60)
        assert (results(), started) == ([0, 10, 20], [0, 1, 2])


def test_without_an_executor_spare_steps_run_when_asked_for():
    assert Tasks().spare(abs, [(-1,), (-2,)])() == [1, 2]
