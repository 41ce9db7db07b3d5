"""Enters what the intake sees, in the caller's transaction, and each scene that is replaced unsearched."""

import time
from typing import Any

from slickwatch.intake.glimpse import Glimpse
from slickwatch.intake.settling import Gone, Settled, Sighting, Waiting
from slickwatch.service.recording import conclude
from slickwatch.store import Store
from slickwatch.store.scenes import State
from slickwatch.text import iso_time

_REPLACED = "it was replaced by another file before it was searched; give each scene a name of its own"
_MOST_DEPARTED = 100


class Sightings:
    def __init__(self, store: Store) -> None:
        self._store = store
        # By name, those that left while they settled. Some producers delete a file and then write the next.
        self._departed: dict[str, Glimpse] = {}

    def record(self, sighting: Sighting) -> dict[str, Any] | None:
        """Returns what to log if it has taken the place of a scene that was never searched."""
        name, scenes = sighting.name, self._store.scenes
        stored = scenes.glimpse(name)
        earlier = Glimpse.from_bytes(stored) if stored else self._departed.pop(name, None)
        if isinstance(sighting, Gone):
            if scenes.forget_if_waiting(name) and earlier:
                self._departed = dict([*self._departed.items(), (name, earlier)][-_MOST_DEPARTED:])
            return None
        if isinstance(sighting, Waiting):
            scenes.enter(name, State.WAITING, None, sighting.reason)
        else:
            scenes.enter(name, State.QUEUED, sighting.fingerprint, arrived_at=sighting.arrived_at)
        if (glimpse := sighting.glimpse) is None:
            return None
        # One that turns up under another name was only moved.
        self._departed = {old: each for old, each in self._departed.items() if not each.is_like(glimpse)}
        is_replaced = earlier and earlier.was_replaced_by(glimpse, is_settled=isinstance(sighting, Settled))
        scenes.note_glimpse(name, (earlier if earlier and is_replaced is None else glimpse).to_bytes())
        if not is_replaced:
            return None
        lost = f"{name} (replaced {iso_time(time.time())})"  # Its own name now stands for the later one.
        scenes.enter(lost, State.FAILED, fingerprint=None)
        return conclude(self._store, name, State.FAILED, _REPLACED, row=lost)
