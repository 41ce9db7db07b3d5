"""`slickwatch evaluate --model`."""

import json
from collections.abc import Mapping
from pathlib import Path

from slickdetect.common.text import printable
from slickdetect.errors import UsageError
from slickdetect.model import load_model
from slickdetect.training.standing_in import usable
from slickwatch.cli.columns import aligned
from slickwatch.cli.opened import opened
from slickwatch.cli.terminal import Progress, tell
from slickwatch.evaluation import evaluate_model, scenes_at, scenes_of_home
from slickwatch.home import Home
from slickwatch.retraining.deployment import find_model
from slickwatch.settings import load_settings
from slickwatch.settings.of_home import settings_in_force
from slickwatch.text import Json, counted
from slickwatch.workers.pool import Limits

_DEPLOYED = "deployed"
_MOST_GROUPS_SHOWN = 30


def measure_model(
    source: Path | None,
    name: str,
    flags: Mapping[str, object],
    group: str | None,
    out: Path | None,
    as_json: bool,
) -> None:
    """On the labelled scenes at `source`, or else on those of the home, whose settings apply either way."""
    flags = {**flags, "model": None}
    if source is not None and Home(source).database.exists():
        source, flags = None, flags | {"home": source}
    settings, is_deployed = load_settings(flags), name.strip().lower() == _DEPLOYED
    if source is not None:
        scenes, notes = scenes_at(source, group)
    elif settings.home is None:
        raise UsageError("name a folder of labelled scenes, or a service's folder with --home")
    if settings.home is not None and (source is None or Home(settings.home).database.exists()):
        with opened(str(settings.home)) as (store, home):
            settings = settings_in_force(store, home, flags)
            model = load_model(settings.model) if is_deployed else find_model(store, home, name)
            if source is None:
                scenes, notes = scenes_of_home(store, settings)
    else:
        if settings.home is not None:
            Home(settings.home).require()
        model = load_model(settings.model if is_deployed else name)
    model, notice = usable(model)
    if notice:
        tell(notice)
    try:
        if out:
            out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"cannot write to {out}: {error.strerror}") from None
    with Progress("scenes") as progress:
        found = evaluate_model(
            scenes,
            model,
            settings.detection_options(),
            workers=settings.workers,
            draw=out is not None,
            limits=Limits(settings.scene_timeout, settings.scene_memory_mb),
            notes=notes,
            progress=progress.show,
        )
    written = [printable(str(path)) for path in found.write(out)] if out else []
    if as_json:
        print(json.dumps(found.to_dict() | {"files": written}))
    else:
        where = f"Wrote {', '.join(written)}" if out else "Add --out DIR for pictures of the mistakes."
        print(f"{describe_figures(found.to_dict())}\n\n{where}")


def describe_figures(figures: Json) -> str:
    """`ModelEvaluation.to_dict` as tables for the terminal."""
    model, oil, no_oil, outlines = (figures[key] for key in ("model", "oil", "no_oil", "outlines"))
    scenes = counted(len(figures["scenes"]), "scene")
    heading = (
        f"Model {model['name']} ({model['id'][:12]}), run end to end on {scenes}.\n"
        f"Theta is {figures['theta']:.4g}, and a scene is possible above {model['possible_theta']:.4g}."
    )
    classes = {"oil": oil, **{f"  {size}": own for size, own in figures["by_size"].items()}, "no oil": no_oil}
    if list(figures["by_size"]) == ["size unknown"]:
        del classes["  size unknown"]
    parts = [heading, _answers("", classes)]
    if 0 < len(figures["by_group"]) <= _MOST_GROUPS_SHOWN:
        groups = {
            f"{name}, {kind.replace('_', ' ')}": both[kind]
            for kind in ("oil", "no_oil")
            for name, both in figures["by_group"].items()
        }
        parts.append(_answers("group", groups))
    facts = []
    if no_oil["sea_km2"]:
        facts.append(
            f"False alarms: {no_oil['false_alarms_per_10000_km2']:.2f} per 10,000 km2 "
            f"({counted(no_oil['regions_alerting'], 'region')} in {no_oil['sea_km2']:,.0f} km2 without oil)"
        )
    if figures["auc"] is not None:
        facts.append(f"ROC area: {figures['auc']:.3f}")
    if outlines["scenes"]:
        facts.append(
            f"Outlines: mean IoU {outlines['mean_iou']:.2f} over {outlines['scenes']:,} marked spills, "
            f"those that alert ({outlines['off_target']:,} only away from the oil)"
        )
    parts += ["\n".join(facts), _sweep(figures)]
    if failed := figures["failed"]:
        lines = [f"{counted(len(failed), 'scene')} failed. With oil that is a miss; the others are left out."]
        parts.append("\n".join(lines + [printable(f"  {each['name']}: {each['reason']}") for each in failed]))
    return "\n\n".join(filter(None, [*parts, "\n".join(map(printable, figures["notes"]))]))


def _answers(title: str, rows: Mapping[str, Json]) -> str:
    table = [[title, "scenes", "alert", "", "95% interval", "at least possible", ""]]
    for name, own in rows.items():
        if own["scenes"]:
            interval = " to ".join(f"{100 * end:.0f}" for end in own["alerting_interval"])
            alert = f"{own['alerting']:,}", _percent(own["alerting_share"]), interval
            possible = f"{own['at_least_possible']:,}", _percent(own["at_least_possible_share"])
            table.append([name, f"{own['scenes']:,}", *alert, *possible])
    return aligned(table)


def _sweep(figures: Json) -> str:
    table = [["theta", "oil that alerts", "no oil that alerts", "false alarms per 10,000 km2"]]
    for point in figures["sweep"]:
        theta, density = point["theta"], point["false_alarms_per_10000_km2"]
        shares = _percent(point["recall"]), _percent(point["no_oil_alerting_share"])
        name = f"{theta:.4g}{' (in force)' * (theta == figures['theta'])}"
        table.append([name, *shares, "-" if density is None else f"{density:.2f}"])
    return aligned(table)


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"
