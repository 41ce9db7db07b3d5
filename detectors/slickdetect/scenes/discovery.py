"""Tells scenes from everything else in a folder, by name alone. Uses only the standard library."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path

from slickdetect.common import limits
from slickdetect.scenes import names

_TEMPORARY = re.compile(
    r"\.(part|partial|filepart|crdownload|download|incomplete|tmp|temp|aria2|lock|_?gstmp)$"
    r"|\.(tiff?|zip|xml|safe|json|png|jpe?g|[en][12])\.[0-9a-f]{8}$"  # AWS CLI
    r"|[^_]____[a-z0-9_]{8}$"  # CDSETool
    r"|^[.~]|~$|^(__macosx|@eadir|lost\+found|\$recycle\.bin|thumbs\.db|desktop\.ini)$"
)
_SIDECAR = re.compile(
    r"\.(xml|xsd|json|geojson|txt|md|log|pdf|csv|kml|kmz|shp|shx|dbf|cpg|qml|prj|ovr|msk|aux|rrd|par"
    r"|md5|md5sum|sha1|sha256|done|wld|tfw|tifw|tiffw|pgw|pngw|jgw|jpgw|jpegw|l|ldr|trl|nul|vol|safe)$"
    r"|^(lea|vdf|nul|tra)_\w+\.\d{3}$"
)
_COMPANION = re.compile(
    r"(^|[_.-])(dem|inc_map|ls_map|incidence_angle|layover_shadow_mask|datamask"
    r"|(inc|ls_map|dem_seg|pix)_geo|localincidenceangle"
    r"|quick[_-]?look|thumbnail|browse|browseimage)\.\w+$"
)
# These words also end the names of real scenes ("study_area.tif"), so they need a scene beside them.
_POSSIBLE_COMPANION = re.compile(
    r"(.+?)([_.-](area|rgb|mask|inc|angle|ql|preview|thumb))?\.\w+", re.IGNORECASE
)
_CO_POLARISED_ENDINGS = ("_VV.tif", "_HH.tif", "_vv.tif", "_hh.tif")
_IMAGE_ENDINGS = (".tif", ".tiff", ".png", ".jpg", ".zip")
_SCENE_ENDING = re.compile(r"(^|/|\.(tiff?|zip|[en][12]|d)|dat_\d+\.\d+)$")
_SENTINEL1_NAME = re.compile(r"s1[a-z]_\w\w_(grd|slc|raw|ocn)")
_RADARSAT_NAME = re.compile(r"(rs2|rcm\d)_ok")
_UNREAD_FOLDERS = {"preview", "support", "schemas", "rfi"}
_UNREAD_SUFFIXES = (
    ".pdf",
    ".png",
    ".jpg",
    ".kml",
    ".html",
    ".txt",
    ".json",
    ".xsd",
    ".xslt",
    "browseimage.tif",
)


def find_scenes(root: Path) -> Iterator[Path]:
    """Every scene in a folder and below it. A product folder is one scene."""
    if is_product_folder(root):
        yield root
        return
    pending = [root]
    while pending:
        folder = pending.pop()
        try:
            scenes, folders = scenes_in_folder(folder)
        except PermissionError:
            scenes, folders = [folder], []  # so that it fails visibly
        yield from scenes
        pending.extend(reversed(folders))


def scenes_in_folder(folder: Path) -> tuple[list[Path], list[Path]]:
    """The scenes directly in a folder, and the sub-folders that may hold more."""
    files, folders = _listing(folder)
    scenes = [folder / name for name in scene_files(files)]
    others: list[Path] = []
    for name in sorted(folders):
        if not is_temporary(name):
            (scenes if is_product_folder(folder / name) else others).append(folder / name)
    return scenes, others


def scene_files(files: Iterable[str]) -> list[str]:
    """Which of the file names in one folder are scenes. Junk counts, so that it fails visibly."""
    listed = sorted(files)
    present = {name.lower() for name in listed}
    return [name for name in listed if _is_scene(name, lambda other: other.lower() in present)]


def is_scene_file(path: Path) -> bool:
    """The same verdict on one file, without listing a folder that may hold 100,000."""
    folder = str(path.parent)
    return _is_scene(path.name, lambda other: os.access(f"{folder}/{other}", os.F_OK))


def is_named_like_a_scene(name: str) -> bool:
    """By its ending alone."""
    return bool(_SCENE_ENDING.search(name.lower()))


def is_temporary(name: str) -> bool:
    """Whether the name is one that a download or a copy has until it is complete."""
    return bool(_TEMPORARY.search(name.lower()))


def is_product_folder(folder: Path) -> bool:
    """Whether the folder as a whole is one scene. False if it cannot be listed."""
    try:
        return is_product(folder.name, *_listing(folder))
    except OSError:
        return False


def is_product(name: str, files: Collection[str], folders: Collection[str]) -> bool:
    """Whether a folder of this name and content is a product, even one that has only begun to arrive."""
    name = name.lower()
    if "product.xml" in files or {"metadata", "imagery"} <= set(folders):
        return True
    has_manifest = "manifest.safe" in files or "productInfo.json" in files
    has_parts = any(part in folders for part in ("measurement", "annotation", "metadata", "imagery"))
    if name.endswith(".safe"):
        return has_manifest or not any(folder.lower().endswith(".safe") for folder in folders)
    if _SENTINEL1_NAME.match(name) or _RADARSAT_NAME.match(name):
        return has_manifest or has_parts or any(file.startswith("imagery_") for file in files)
    return has_manifest and (has_parts or len(files) == 1)


def scene_members(path: Path) -> list[Path]:
    """The files that detection may read, so a late cross-polarised file does not make a new scene."""
    if not path.is_dir():
        return [path, *sidecars(path).values()]
    files = sorted(islice(product_files(path), limits.MAX_PRODUCT_FILES + 1))
    return [path / name for name in files if not names.is_cross_polarised(name)]


def product_files(folder: Path) -> Iterator[str]:
    """A product's files as relative paths. Links are left out, so nothing outside it is ever read."""
    pending = [""]
    while pending:
        prefix = pending.pop()
        files, folders = _listing(folder / prefix)
        for name in files:
            if not (is_temporary(name) or name.lower().endswith(_UNREAD_SUFFIXES)):
                yield prefix + name
        pending += [
            f"{prefix}{name}/" for name in folders if not (is_temporary(name) or name in _UNREAD_FOLDERS)
        ]


def sidecar_names(name: str) -> dict[str, list[str]]:
    """For each kind of sidecar that is read with a file, the names it may have."""
    stem, suffix = os.path.splitext(name)  # noqa: PTH122 (pathlib takes ten times as long)
    lower = suffix.lower()
    if lower in (".d", ".dat", ".img") or lower[1:].isdigit():
        leader = name.replace("DAT_", "LEA_").replace("dat_", "lea_")
        return {"leader": [f"{stem}.L", f"{stem}.l", f"{stem}.ldr", *([leader] if leader != name else [])]}
    world = [f"{lower[:2]}{lower[-1:]}w", f"{lower}w", ".wld"]
    cased = str.upper if suffix.isupper() else str.lower
    return {
        "world": [stem + each for each in dict.fromkeys([*map(cased, world), *world])],
        "prj": [stem + each for each in dict.fromkeys([cased(".prj"), ".prj"])],
        "aux": [f"{name}.aux.xml"],
    }


def sidecars(path: Path) -> dict[str, Path]:
    """The sidecars that exist, by kind. A link is not one."""
    found = {}
    for kind, candidates in sidecar_names(path.name).items():
        for name in candidates:
            candidate = f"{path.parent}/{name}"
            if os.path.isfile(candidate) and not os.path.islink(candidate):  # noqa: PTH113, PTH114
                found[kind] = Path(candidate)
                break
    return found


def _listing(folder: Path) -> tuple[list[str], list[str]]:
    """The names of regular files and of real folders. A folder that has just gone is empty."""
    try:
        with os.scandir(folder) as scan:
            entries = list(scan)
    except (FileNotFoundError, NotADirectoryError):
        return [], []
    return (
        [entry.name for entry in entries if entry.is_file(follow_symlinks=False)],
        [entry.name for entry in entries if entry.is_dir(follow_symlinks=False)],
    )


def _is_scene(name: str, is_beside: Callable[[str], bool]) -> bool:
    return not (_is_never_a_scene(name) or any(map(is_beside, _masters(name))))


def _is_never_a_scene(name: str) -> bool:
    lower = name.lower()
    if _TEMPORARY.search(lower) or _SIDECAR.search(lower) or _COMPANION.search(lower):
        return True
    if (names.HYP3.search(name) or names.OPERA.match(name)) and not lower.endswith(".zip"):
        return not lower.endswith((".tif", ".tiff")) or lower.endswith(("_area.tif", "_rgb.tif", "_mask.tif"))
    return False


def _masters(name: str) -> Iterator[str]:
    """The files beside which this one is no scene, spelt as tools spell them."""
    yield f"{name}.aria2"  # aria2 fills the final name out of order
    lower = name.lower()
    if ("vh" in lower or "hv" in lower) and names.is_cross_polarised(name):
        sibling = names.co_polarised_name(name)
        # Sentinel-1 numbers its images: the co-polarised one is 001.
        yield from (sibling, sibling.replace("-002", "-001"))
    elif (parts := _POSSIBLE_COMPANION.fullmatch(name)) and (parts[2] or lower.endswith((".png", ".jpg"))):
        endings = _CO_POLARISED_ENDINGS + (_IMAGE_ENDINGS if parts[2] else ())
        yield from (parts[1] + ending for ending in endings)
