from types import SimpleNamespace

import pytest

from slickwatch.notify import health_watch


@pytest.fixture
def headlines(monkeypatch):
    """What a route hears of each second's problems, given what it was told before."""

    def run(told, seconds):
        clock = SimpleNamespace(monotonic=lambda: 0)
        monkeypatch.setattr(health_watch, "time", clock)
        watch, heard = health_watch.HealthWatch(told), []
        for second, problems in enumerate(seconds):
            clock.monotonic = lambda second=second: second
            if notice := watch.news(lasting := watch.lasting(problems, 60)):
                watch.told = lasting
                heard.append((second, notice.severity))
        return heard

    return run


def test_a_passing_problem_is_not_told(headlines):
    assert headlines([], [["the disk is full"]] * 59 + [[]] * 100) == []


def test_a_problem_that_flickers_or_counts_up_is_told_once(headlines):
    flickering = [[f"{second} scenes stalled"] if second % 20 < 10 else [] for second in range(200)]
    assert headlines([], flickering + [[]] * 60) == [(60, "failure"), (220, "success")]


def test_a_restart_repeats_nothing(headlines):
    assert (
        headlines(["the feed is silent: since 1"], [[]] * 5 + [["the feed is silent: since 2"]] * 200) == []
    )
