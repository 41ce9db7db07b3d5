"""/healthz and /metrics, for any process: from the store and from what the service last recorded."""

import shutil
import time
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

from slickwatch.home import Home
from slickwatch.monitoring import health
from slickwatch.monitoring.tally import Tally
from slickwatch.store import Store
from slickwatch.store.scenes import State

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"


def health_status(home: Home) -> tuple[bool, dict[str, Any]]:
    """Whether the service is running with no problem, and its health as a heartbeat gives it."""
    current = health.as_seen_from_outside(home, home.read_running())
    return current["state"] == "ok", current


def metrics_text(home: Home) -> bytes:
    """Prometheus's text format."""
    return generate_latest(_Metrics(home))


class _Metrics(Collector):
    def __init__(self, home: Home) -> None:
        self._home = home

    def collect(self) -> Iterator[Metric]:
        running = self._home.read_running()
        current = health.as_seen_from_outside(self._home, running)
        yield _gauge("running", "Whether a service holds the home", current["state"] != "stopped")
        yield _gauge("healthy", "Whether the service runs and reports no problem", current["state"] == "ok")
        disk = shutil.disk_usage(self._home.root)
        yield _gauge("disk_free_bytes", "Free space on the home's disk", disk.free)
        yield _gauge("disk_size_bytes", "Size of the home's disk", disk.total)
        yield from self._stored()
        yield from _routes(current.get("routes", []))
        if running:
            yield from _in_force(current)
            yield from _since_start(Tally(**running["tally"]))

    def _stored(self) -> Iterator[Metric]:
        yield _gauge("database_bytes", "Size of the database", self._home.database.stat().st_size)
        scenes = GaugeMetricFamily("slickwatch_scenes", "Scenes in each state", labels=["state"])
        with Store(self._home) as store:
            for state in State:
                scenes.add_metric([state], store.scenes.count(state))
            waited_s, searched_at = store.scenes.longest_wait_s(), store.results.last_stored_at()
        yield scenes
        yield _gauge("oldest_queued_seconds", "How long the oldest queued scene has waited", waited_s)
        if searched_at:
            age_s = time.time() - searched_at
            yield _gauge("last_scene_age_seconds", "Time since a scene was last searched", age_s)


def _in_force(current: dict[str, Any]) -> Iterator[Metric]:
    yield _gauge("workers", "Workers that are ready", current["workers"])
    yield _gauge("theta", "The threshold in force", current["theta"])
    model = GaugeMetricFamily("slickwatch_model_info", "The model in force", labels=["id", "name"])
    model.add_metric([current["model"]["id"], current["model"]["name"]], 1)
    yield model


def _routes(routes: list[dict[str, Any]]) -> Iterator[Metric]:
    def family(name: str, meaning: str, values: dict[str, float]) -> Metric:
        gauges = GaugeMetricFamily(f"slickwatch_{name}", meaning, labels=["route"])
        for route, value in values.items():
            gauges.add_metric([route], value)
        return gauges

    yield family("route_waiting", "Messages not yet delivered", {r["name"]: r["waiting"] for r in routes})
    yield family("route_stuck", "Messages that keep failing", {r["name"]: r["stuck"] for r in routes})
    yield family("route_failing", "Whether it cannot deliver", {r["name"]: bool(r["error"]) for r in routes})
    successes = {r["name"]: r["last_success_at"] for r in routes if r["last_success_at"]}
    yield family(
        "route_last_success_timestamp_seconds",
        "When it last delivered a message",
        {name: datetime.fromisoformat(at).timestamp() for name, at in successes.items()},
    )


def _since_start(tally: Tally) -> Iterator[Metric]:
    outcomes = CounterMetricFamily("slickwatch_outcomes", "How tries at scenes ended", labels=["outcome"])
    for outcome, count in tally.outcomes.items():
        outcomes.add_metric([outcome], count)
    yield outcomes
    stages = HistogramMetricFamily("slickwatch_stage_seconds", "Time in each stage", labels=["stage"])
    for stage, seconds in tally.seconds.items():
        stages.add_metric([stage], tally.buckets(stage), seconds)
    yield stages


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"slickwatch_{name}", meaning, value=float(value))
