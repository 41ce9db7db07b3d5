"""The files that belong to a scene without being read with it, such as its other channel."""

import os
import re
from bisect import bisect_left
from pathlib import Path

from slickdetect.scenes.discovery import scene_files
from slickdetect.scenes.rules import exclusion_of

_CHANNEL = re.compile(r"(.+)[_.](VV|HH)\.tiff?", re.IGNORECASE)


def companions_of(folder: Path, names: list[str]) -> dict[str, list[Path]]:
    """For scenes of one folder that are deleted in this order. What two of them share goes with the later."""
    files = {entry.name for entry in os.scandir(folder) if entry.is_file()}
    listed, scenes = sorted(files), set(scene_files(files))
    # Only these few are looked at again for each scene, which keeps a huge folder cheap.
    left = _orphans(files - set(names), scenes) | set(names)
    found = {}
    for name in names:
        left.remove(name)
        scenes.discard(name)
        own = _orphans(left, scenes) - set(names)
        left -= own
        found[name] = [folder / each for each in own | _layers(name, listed, scenes)]
    return found


def _orphans(files: set[str], scenes: set[str]) -> set[str]:
    """Those that would now be taken for scenes."""
    found: set[str] = set()
    while more := set(scene_files(files - found)) - scenes:
        found |= more
    return found


def _layers(name: str, listed: list[str], scenes: set[str]) -> set[str]:
    """The heights, angles and previews named after a channel's file, unless another scene is named alike."""
    if not (channel := _CHANNEL.fullmatch(name)):
        return set()
    start = channel[1]
    alike = listed[bisect_left(listed, f"{start}.") : bisect_left(listed, f"{start}`")]
    alike = [each for each in alike if each[len(start)] in "._"]
    if scenes.intersection(alike):
        return set()
    exclusions = {each: exclusion_of(each, lambda _other: False) for each in alike}
    return {each for each, why in exclusions.items() if why and why.rule in ("layer", "preview")}
