"""The wind, current and sea ice at one scene, from the user's files. Nothing is stretched to cover it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import numpy as np
import shapely
from blake3 import blake3

from slickdetect.common.arrays import Array, Floats
from slickdetect.common.files import files_at
from slickdetect.common.text import printable
from slickdetect.context.advection import Field, Weather, displaced, offsets_m, sample
from slickdetect.context.grids.cubes import Cube, Layers, cell_area, cutout_around
from slickdetect.context.grids.variables import DAY_S, SUFFIXES, Variable, variables_in
from slickdetect.context.guard import Guarded
from slickdetect.context.interface import Json, NotCoveredError, Sighting, acquired_at, note
from slickdetect.errors import UsageError
from slickdetect.options import DetectionOptions

HOUR_S = 3600.0
# Sources look back in time, and drift looks ahead.
_BEFORE_S, _AFTER_S = 12 * HOUR_S, 24 * HOUR_S
_MARGIN_M = 150_000
_LONGEST_GAP_S = {"wind": 6 * HOUR_S, "current": DAY_S}
_HOLD_S = HOUR_S
_ICE_CHART_LATE_S = DAY_S  # A day's chart is published on the next.
_MOST_NAMED = 3


@dataclass(frozen=True)
class Conditions:
    weather: Weather = field(default_factory=Weather)
    sea_ice: Field | None = None  # the concentration, from 0 to 1
    notes: Json = field(default_factory=dict)  # entries of the scene's `context`
    id: str | None = None  # changes with the wind and the ice over the scene; None without either

    def sighting(self, scene: Json, regions: Sequence[Json], options: DetectionOptions) -> Sighting:
        """What the kinds of context are given."""
        noted = scene | {"context": scene.get("context", {}) | self.notes}
        return Sighting(noted, regions, options, self.weather, self.sea_ice)


@dataclass(frozen=True)
class _Place:
    """A scene's time, points all over its footprint, and points out to where its oil may drift."""

    time: float
    inside: tuple[Floats, Floats]
    around: tuple[Floats, Floats]

    def values(self, of: Field | None) -> Array:
        return sample(of, *self.inside, self.time)


def load_conditions(scene: Json, options: DetectionOptions) -> Conditions:
    """For a report's `scene`, of which only `acquired` and `footprint` are read. Never raises."""
    running = {
        name: Guarded(f"{name} files", partial(load, path, scene), options.context_wait_s)
        for name, load in (("weather", _load_weather), ("sea_ice", _load_ice))
        if (path := getattr(options, name)) is not None
    }
    found = Conditions()
    for name, step in running.items():
        part, failure = step.outcome()
        found = replace(found, notes=found.notes | (part.notes if part else {name: failure}))
        if part:
            found = replace(found, **{name: getattr(part, name)}, id=(found.id or "") + (part.id or ""))
    return found


def _load_weather(path: Path, scene: Json) -> Conditions:
    place = _place(scene)
    variables, problems = _variables(path, ("wind", "current"))
    wind, current = (_velocities(variables, name, place, problems) for name in ("wind", "current"))
    winds, currents = place.values(wind), place.values(current)
    said = [_coverage("wind", winds, variables, place), _coverage("current", currents, variables, place)]
    if np.isnan(winds).all() and np.isnan(currents).all():
        raise NotCoveredError(" ".join([*said, *_few(problems)]))
    weather = Weather(
        *(None if np.isnan(at).all() else of for of, at in ((wind, winds), (current, currents)))
    )
    notes = {"weather": note("used", " ".join([*said, *_few(problems)]))}
    return Conditions(weather, notes=notes, id=_digest(winds) + _digest(currents))


def _velocities(variables: list[Variable], name: str, place: _Place, problems: list[str]) -> Field | None:
    gap_s, cubes = _LONGEST_GAP_S[name], []
    span = place.time - _BEFORE_S - gap_s, place.time + _AFTER_S + gap_s
    own = [each for each in variables if each.quantity.startswith(name) and not each.mean_of]
    own = [each for each in own if any(span[0] <= time <= span[1] for time, _ in each.bands)]
    for grid in sorted(dict.fromkeys(each.grid for each in own), key=cell_area):
        if cutout := cutout_around(grid, *place.around):
            try:
                east, north = (
                    cutout.frames([each for each in own if (each.grid, each.quantity) == (grid, part)], *span)
                    for part in (f"{name}_east", f"{name}_north")
                )
            except UsageError as error:
                problems.append(f"A file of the {name} {error}.")
                continue
            if frames := {time: east[time] + 1j * north[time] for time in east.keys() & north.keys()}:
                cubes.append(cutout.cube(frames, gap_s, _HOLD_S))
    return Layers(cubes) if cubes else None


def _load_ice(path: Path, scene: Json) -> Conditions:
    place = _place(scene)
    variables, problems = _variables(path, ("ice",))
    charts = []
    for variable in variables:
        for time in dict(variable.bands):
            start, end = variable.mean_of or (time // DAY_S * DAY_S, (time // DAY_S + 1) * DAY_S)
            if start <= place.time < end + (0 if variable.mean_of else _ICE_CHART_LATE_S):
                order = (
                    bool(variable.mean_of),
                    place.time >= end,
                    cell_area(variable.grid),
                    abs(time - place.time),
                )
                charts.append((order, time, variable))
    cubes: dict[tuple[Path, str | None], Cube] = {}
    said: list[str] = []
    for _, time, variable in sorted(charts, key=lambda chart: chart[0]):
        key = variable.path, variable.name
        if key in cubes or not (cutout := cutout_around(variable.grid, *place.inside)):
            continue
        cubes[key] = cutout.cube(cutout.frames([variable], time, time))
        if not said and not np.isnan(place.values(cubes[key])).all():
            when = (
                "a mean from {} to {}".format(*map(_day, variable.mean_of))
                if variable.mean_of
                else _day(time)
            )
            said = [f"The chart is {printable(variable.path.name)} ({when})."]
    ice = Layers(list(cubes.values())) if said else None
    values = place.values(ice)
    text = " ".join([_coverage("ice", values, variables, place, bool(charts)), *said, *_few(problems)])
    if ice is None:
        raise NotCoveredError(text)
    return Conditions(sea_ice=ice, notes={"sea_ice": note("used", text)}, id=_digest(values))


def _place(scene: Json) -> _Place:
    if scene["footprint"] is None:
        raise NotCoveredError("The scene has no position.")
    corners = shapely.get_coordinates(shapely.geometry.shape(scene["footprint"]))
    offsets, steps = offsets_m(*corners.T, *corners[0]), np.linspace(0, 1, 12)

    def lattice(margin_m: float) -> tuple[Floats, Floats]:
        east, north = (
            each.min() - margin_m + steps * (np.ptp(each) + 2 * margin_m)
            for each in (offsets.real, offsets.imag)
        )
        return displaced(corners[0, 0], corners[0, 1], (east + 1j * north[:, None]).ravel())

    return _Place(acquired_at(scene), lattice(0), lattice(_MARGIN_M))


def _variables(path: Path, wanted: tuple[str, ...]) -> tuple[list[Variable], list[str]]:
    """With a sentence for each file that cannot be used. Raises UsageError if none can."""
    variables, problems = [], []
    for file in files_at(path, SUFFIXES):
        try:
            if not (found := [each for each in variables_in(file) if each.quantity.startswith(wanted)]):
                raise UsageError(
                    "holds no " + ("sea ice concentration" if "ice" in wanted else "10 m wind or current")
                )
            variables += found
        except UsageError as error:
            problems.append(f"{printable(file.name)}: {error}.")
    if not variables:
        raise (
            UsageError(" ".join(_few(problems)))
            if problems
            else NotCoveredError("Its folder has no files yet.")
        )
    return variables, problems


def _coverage(
    name: str, values: Array, variables: Iterable[Variable], place: _Place, is_timely: bool = False
) -> str:
    """A sentence on how much of the scene a quantity is known for, or on why it is not."""
    if (share := np.mean(~np.isnan(values))) > 0:
        return f"The {name} is known for {'the whole' if share == 1 else f'about {share:.0%} of the'} scene."
    times = [time for each in variables if each.quantity.startswith(name) for time, _ in each.bands]
    if not times:
        return f"The files hold no {name}."
    nearest = min(times, key=lambda time: abs(time - place.time))
    if is_timely or abs(nearest - place.time) <= _HOLD_S:
        return f"The {name} of that time does not cover the scene's place."
    when = f"{datetime.fromtimestamp(nearest, UTC):%Y-%m-%d %H:%M} UTC"
    return f"The {name} does not cover the scene's time and place; its nearest time is {when}."


def _day(time: float) -> str:
    return f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d}"


def _few(problems: list[str]) -> list[str]:
    rest = len(problems) - _MOST_NAMED
    return problems[:_MOST_NAMED] + [f"{rest:,} more files cannot be used."] * (rest > 0)


def _digest(values: Array) -> str:
    return blake3(np.nan_to_num(values, nan=-1).round(2).tobytes()).hexdigest(8)
