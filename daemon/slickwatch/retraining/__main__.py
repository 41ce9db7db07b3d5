"""The service's background jobs: `HOME train WHO`, and `HOME nightly|upgrade|pixels PARENT_PID`."""

import sys
from pathlib import Path

import structlog

from slickdetect.errors import SlickError
from slickwatch.home import Home
from slickwatch.monitoring.logs import configure_logs
from slickwatch.retraining.launch import take_a_back_seat
from slickwatch.settings.of_home import settings_in_force
from slickwatch.store import Store
from slickwatch.store.models import UPGRADE, RunOutcome
from slickwatch.workers.process import follow_parent

log = structlog.get_logger("slickwatch.retraining")


def main(root: str, job: str, detail: str) -> None:
    """Run one job at low priority. Exits with 1 if it cannot be done."""
    if job != "train" and not follow_parent(int(detail)):
        return
    take_a_back_seat()
    configure_logs()
    try:
        if job == "pixels":
            _keep_pixels(Home(Path(root)))
        else:
            who = {"nightly": "schedule", "upgrade": UPGRADE}.get(job, detail)
            _train(Home(Path(root)), who, job == "nightly")
    except SlickError as error:
        log.warning("cannot keep pixels" if job == "pixels" else "cannot train", reason=str(error))
        sys.exit(1)


def _train(home: Home, who: str, is_nightly: bool) -> None:
    from slickwatch.retraining.run import Request, train

    run = train(home, Request(who, is_nightly))
    write = log.warning if run["outcome"] == RunOutcome.FAILED else log.info
    write("training", **{key: run[key] for key in ("outcome", "reason", "model_id", "who")})


def _keep_pixels(home: Home) -> None:
    from slickwatch.labels.pixels import keep_all_pixels

    with Store(home) as store:
        while due := store.labels.scenes_short_of_pixels():
            for scene_id in keep_all_pixels(store, settings_in_force(store, home), due):
                log.info(
                    "a labelled scene's file is gone, so its labels keep only their features",
                    scene_id=scene_id,
                )


if __name__ == "__main__":
    main(*sys.argv[1:])
