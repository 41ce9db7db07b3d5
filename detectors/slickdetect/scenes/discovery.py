"""Accounts for every file in a folder: it is part of a scene, or left out by a rule.

It reads no file, and uses only the standard library.
"""

import os
import re
import stat
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from slickdetect.common import limits
from slickdetect.scenes import names
from slickdetect.scenes.contents import Contents, contents_of, file_type_of, glance_at
from slickdetect.scenes.families import family_of
from slickdetect.scenes.rules import LINK, TEMPORARY, Exclusion, exclusion_of, is_temporary

UNREADABLE, IN_PRODUCT = "unreadable", "in_product"
# At the top of a product folder, only RADARSAT-2's imagery is named like a scene.
_STRAY = re.compile(r"(?!imagery_).*\.(tiff?|zip|safe|dim|[en][12])", re.IGNORECASE)
# They add a time or the wind to a scene, which is the same scene without them.
_CONTEXT_SIDECARS = ("angle", "summary")
_UNREAD_FOLDERS = {"preview", "support", "schemas", "rfi", "vector_data"}
_UNREAD_SUFFIXES = (
    *(".pdf", ".png", ".jpg", ".kml", ".html", ".txt"),
    *(".json", ".xsd", ".xslt", "browseimage.tif"),
)


class LeftOut(NamedTuple):
    name: str  # a relative path; a folder's ends in a slash, and stands for all that it holds
    rule: str
    reason: str


@dataclass
class Survey:
    scenes: list[str] = field(default_factory=list)  # relative paths; a product folder's ends in a slash
    left_out: list[LeftOut] = field(default_factory=list)


def survey(top: Contents) -> Survey:
    """Everything in a folder and below it, but for the folder's own claim to be a product."""
    found, pending = Survey(), [("", top)]
    while pending:
        prefix, folder = pending.pop()
        _sort_files(folder, prefix, found)
        below = []
        for name in sorted(folder.folders):
            path = f"{prefix}{name}/"
            if is_temporary(name):
                found.left_out.append(LeftOut(path, *TEMPORARY))
            elif (header := dimap_header_name(name)) and header in folder.files:
                if exclusion := exclusion_of(header, folder.files.__contains__):
                    found.left_out.append(LeftOut(path, *exclusion))
            else:
                below += _sort_folder(folder, name, path, found)
        pending += reversed(below)
    return found


def survey_folder(root: Path) -> Survey:
    """If the folder is itself a product, its one scene is "". Raises OSError if it cannot be read."""
    top = contents_of(root)
    return Survey([""]) if is_dimap_data(root) else survey_product(top) or survey(top)


def survey_product(folder: Contents, path: str = "") -> Survey | None:
    """The folder as the one scene `path`, with the scenes that strayed into it. None if it is no product."""
    if family_of(folder) is None:
        return None
    strays = [name for name in folder.files if _STRAY.fullmatch(name)]
    strays = scene_files(strays) + sorted(f"{name}/" for name in folder.folders if _STRAY.fullmatch(name))
    reason = "a scene inside another product's folder: move it out"
    return Survey([path], [LeftOut(path + name, IN_PRODUCT, reason) for name in strays])


def find_scenes(root: Path) -> Iterator[Path]:
    """Every scene in a folder and below it. An unreadable folder counts as one, so that it fails visibly."""
    try:
        found = survey_folder(root)
    except PermissionError:
        found = Survey([""])
    unreadable = [each.name for each in found.left_out if each.rule == UNREADABLE]
    return (root / name for name in found.scenes + unreadable)


def scene_files(files: Collection[str]) -> list[str]:
    """Which of the file names in one folder, best given as a set, are scenes."""
    return [name for name in sorted(files) if exclusion_of(name, files.__contains__) is None]


def is_scene_file(path: Path) -> bool:
    """The survey's verdict on one file, without listing a folder that may hold 100,000."""
    folder = str(path.parent)
    return exclusion_of(path.name, lambda other: file_type_of(f"{folder}/{other}") == stat.S_IFREG) is None


def is_product_folder(folder: Path) -> bool:
    """Whether the folder as a whole is one scene. False if it cannot be listed."""
    try:
        return family_of(glance_at(folder)) is not None
    except OSError:
        return False


def is_dimap_data(folder: Path) -> bool:
    """Whether the folder holds the bands of a BEAM-DIMAP product, whose scene is the .dim file beside it."""
    if (header := dimap_header_name(folder.name)) is None:
        return False
    try:
        is_beside = file_type_of(f"{folder.parent}/{header}") == stat.S_IFREG
        return is_beside or _holds_dimap_bands(glance_at(folder))
    except OSError:
        return False


def dimap_header_name(folder_name: str) -> str | None:
    """BEAM-DIMAP keeps the bands of NAME.dim in NAME.data."""
    return folder_name.removesuffix(".data") + ".dim" if folder_name.endswith(".data") else None


def scene_members(path: Path) -> list[Path]:
    """The files that detection may read, so a late cross-polarised file does not make a new scene."""
    if path.is_dir():
        return _folder_members(path)
    if path.suffix == ".dim":
        data = path.with_suffix(".data")
        return [path, *([] if data.is_symlink() else _folder_members(data))]
    return [path, *sidecars(path).values()]


def context_members(path: Path) -> set[Path]:
    """The members that a scene's id does not cover, because its pixels and place do not need them."""
    if not path.is_dir():
        return {file for kind, file in sidecars(path).items() if kind in _CONTEXT_SIDECARS}
    family = family_of(contents_of(path))
    if family is None or family.image is None:
        return set()
    members = _folder_members(path)
    return {file for file in members if not family.image.fullmatch(str(file.relative_to(path)))}


def product_files(folder: Path) -> Iterator[str]:
    """A product's files as relative paths. Links are left out, so nothing outside it is ever read."""
    pending = [""]
    while pending:
        prefix = pending.pop()
        contents = contents_of(folder / prefix)
        for name in contents.files:
            if not (is_temporary(name) or name.lower().endswith(_UNREAD_SUFFIXES)):
                yield prefix + name
        pending += [
            f"{prefix}{name}/"
            for name in contents.folders
            if not (is_temporary(name) or name in _UNREAD_FOLDERS)
        ]


def sidecar_names(name: str) -> dict[str, list[str]]:
    """For each kind of sidecar that is read with a file, the names it may have."""
    stem, suffix = os.path.splitext(name)  # noqa: PTH122 (pathlib takes ten times as long)
    lower = suffix.lower()
    if lower in (".d", ".dat", ".img") or (lower[1:].isdigit() and len(lower) <= 4):
        leader = name.replace("DAT_", "LEA_").replace("dat_", "lea_")
        return {"leader": [f"{stem}.L", f"{stem}.l", f"{stem}.ldr", *([leader] if leader != name else [])]}
    world = [f"{lower[:2]}{lower[-1:]}w", f"{lower}w", ".wld"]
    cased = str.upper if suffix.isupper() else str.lower
    found = {
        "world": [stem + each for each in dict.fromkeys([*map(cased, world), *world])],
        "prj": [stem + each for each in dict.fromkeys([cased(".prj"), ".prj"])],
        "aux": [f"{name}.aux.xml"],
    }
    if stem[-3:].upper() in (".VV", ".HH", "_VV", "_HH"):  # Earth Engine's download has a file for each band
        found["angle"] = [f"{stem[:-2]}angle{suffix}"]
    if name.startswith("IMG-"):  # ALOS
        found["summary"] = ["summary.txt"]
    return found


def sidecars(path: Path) -> dict[str, Path]:
    """The sidecars that exist, by kind. A link is not one."""
    found = {}
    for kind, candidates in sidecar_names(path.name).items():
        for name in candidates:
            candidate = f"{path.parent}/{name}"
            if file_type_of(candidate) == stat.S_IFREG:
                found[kind] = Path(candidate)
                break
    return found


def _folder_members(folder: Path) -> list[Path]:
    files = sorted(islice(product_files(folder), limits.MAX_PRODUCT_FILES + 1))
    return [folder / name for name in files if not names.is_cross_polarised(name)]


def _sort_files(folder: Contents, prefix: str, found: Survey) -> None:
    scenes: list[str] = []
    excluded: dict[str, Exclusion] = dict.fromkeys(sorted(folder.others), LINK)
    is_beside = folder.files.__contains__
    for name in sorted(folder.files):
        if exclusion := exclusion_of(name, is_beside):
            excluded[name] = exclusion
        else:
            scenes.append(name)
    # A sidecar's name begins as its scene's does, but for those of CEOS and ALOS.
    starts = {name.partition(".")[0].removesuffix("_angle") for name in excluded}
    for scene in scenes if excluded else ():
        start = scene.partition(".")[0]
        if start in starts or start[:-3] in starts or scene.startswith(("IMG-", "DAT_", "dat_")):
            for candidates in sidecar_names(scene).values():
                excluded.pop(next(filter(is_beside, candidates), ""), None)
    found.scenes += [prefix + name for name in scenes]
    found.left_out += [LeftOut(prefix + name, *exclusion) for name, exclusion in excluded.items()]


def _sort_folder(parent: Contents, name: str, path: str, found: Survey) -> list[tuple[str, Contents]]:
    """Returns the folder if its own contents are still to be sorted."""
    try:
        folder = parent.child(name)
    except OSError as error:
        found.left_out.append(LeftOut(path, UNREADABLE, f"the folder cannot be read: {error.strerror}"))
        return []
    if (header := dimap_header_name(name)) and _holds_dimap_bands(folder):
        found.left_out.append(LeftOut(path, "sidecar", f"BEAM-DIMAP bands without their {header}"))
    elif product := survey_product(folder, path):
        found.scenes += product.scenes
        found.left_out += product.left_out
    else:
        return [(path, folder)]
    return []


def _holds_dimap_bands(folder: Contents) -> bool:
    has_grids = "tie_point_grids" in folder.folders or "vector_data" in folder.folders
    return has_grids or any(name.endswith((".hdr", ".img")) for name in folder.files)
