"""The kinds of context, and the one function that adds their facts to a report's regions."""

from collections.abc import Sequence
from copy import deepcopy
from functools import partial

from slickdetect.context.drift import DRIFT
from slickdetect.context.guard import Guarded
from slickdetect.context.interface import Facts, Json, Kind, NotCoveredError, Sighting, note
from slickdetect.context.sources.kind import SOURCES
from slickdetect.context.weather import SEA_ICE, WEATHER
from slickdetect.options import CONTEXT_INPUTS

# A new kind of context is one module, and its entry here.
KINDS: dict[str, Kind] = {"weather": WEATHER, "sea_ice": SEA_ICE, "sources": SOURCES, "drift": DRIFT}


def with_context(sighting: Sighting, names: Sequence[str] | None = None) -> tuple[Json, list[Json]]:
    """The sighting's scene and regions, with the facts of every kind or of those named. Never raises.

    The kinds run side by side, and get `options.context_wait_s` in all.
    """
    options = sighting.options
    given = [name for name in CONTEXT_INPUTS if getattr(options, name) is not None]
    unused = note("missing", None if sighting.scene["footprint"] else "The scene has no position.")
    notes = {name: unused if name in given else note("not_given") for name in CONTEXT_INPUTS}
    notes |= sighting.scene.get("context", {})
    running = {
        name: Guarded(name, partial(_gather, KINDS[name], sighting), options.context_wait_s)
        for name in (KINDS if names is None else names)
    }
    regions = [region | {"properties": dict(region["properties"])} for region in sighting.regions]
    for name, step in running.items():
        facts, failure = step.outcome()
        facts = facts or Facts(notes={each: failure for each in KINDS[name].inputs if each in given})
        notes |= facts.notes
        for region, found in zip(regions, facts.regions or [{}] * len(regions), strict=False):
            properties = region["properties"]
            if "flags" in found:
                flags = dict.fromkeys(properties["flags"], True) | found["flags"]
                found = found | {"flags": [flag for flag, is_raised in flags.items() if is_raised]}
            properties |= deepcopy(KINDS[name].blank) | found
    return sighting.scene | {"context": notes}, regions


def _gather(kind: Kind, sighting: Sighting) -> Facts:
    if sighting.scene["footprint"] is None:
        raise NotCoveredError("The scene has no position.")
    return kind.gather(sighting)
