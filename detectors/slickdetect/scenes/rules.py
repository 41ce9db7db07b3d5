"""The rules by which a file is no scene. They look at names alone, and use only the standard library.

A file that no rule leaves out is a scene, so junk fails visibly.
"""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from slickdetect.scenes import names

Beside = Callable[[str], bool]  # whether a file of this name lies in the same folder


class Exclusion(NamedTuple):
    rule: str
    reason: str


class _Name(NamedTuple):
    whole: str
    lower: str
    stem: str
    suffix: str  # in lower case, without its dot


_TEMPORARY_SUFFIXES = {
    *("part", "partial", "filepart", "crdownload", "download", "incomplete"),
    *("tmp", "temp", "aria2", "lock", "gstmp", "_gstmp"),
}
_SYSTEM_NAMES = frozenset(("__macosx", "@eadir", "lost+found", "$recycle.bin", "thumbs.db", "desktop.ini"))
_AWS_DRAFT = re.compile(r"\.(tiff?|zip|xml|safe|json|png|jpe?g|[en][12])\.[0-9a-f]{8}$")
_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d")
_CDSETOOL_DRAFT = re.compile(r"[^_]____[a-z0-9_]{8}$")
_SIDECAR_SUFFIXES = {
    *("xml", "xsd", "json", "txt", "md", "log", "pdf", "csv", "par", "xemt", "hdr"),
    *("geojson", "kml", "kmz", "shp", "shx", "dbf", "cpg", "qml", "prj", "ovr", "msk", "aux", "rrd"),
    *("md5", "md5sum", "sha1", "sha256", "done"),
    *("wld", "tfw", "tifw", "tiffw", "pgw", "pngw", "jgw", "jpgw", "jpegw"),
    *("l", "ldr", "trl", "nul", "vol"),
}
_CEOS_PART = re.compile(r"(lea|vdf|nul|tra)_\w+\.\d{3}$|(led|vol|trl)-al(os|ps)")
_ALOS_IMAGE = re.compile(r"IMG-(VV|HH)-(ALOS[^.]*\.\d\w*?)(-[FB]\d)?(\.tif)?")
_LAYERS = (
    *("dem", "inc_map", "ls_map", "incidence_angle", "layover_shadow_mask", "datamask", "bordermask"),
    *("inc_geo", "ls_map_geo", "dem_seg_geo", "pix_geo", "localincidenceangle"),
)
_PREVIEWS = ("quicklook", "quick-look", "quick_look", "qlk", "thumbnail", "browse", "browseimage")
_VENDOR_PREVIEW = re.compile(
    r"iceye_.*_(qlk|thm|vid|quicklook|thumbnail)[_.]|(brs|ql)[_-][vh]{2}[_-]|composite_ql\."
)
# These words also end the names of real scenes ("study_area.tif"), so they need a scene beside them.
_BESIDE_ANY_IMAGE = ("rgb", "mask", "inc", "angle", "ql", "preview", "thumb")
_BESIDE_A_CHANNEL = (*_BESIDE_ANY_IMAGE, "area")
_CHANNEL_ENDINGS = tuple(f"{joint}{each}.tif" for joint in "_." for each in ("VV", "HH", "vv", "hh"))
_IMAGE_ENDINGS = (".tif", ".tiff", ".png", ".jpg", ".zip")

TEMPORARY = Exclusion("temporary", "a hidden name, or that of a transfer in progress")
LINK = Exclusion(
    "link", "a link or special file, which is never followed: copy the scene, or make a hard link"
)
_SIDECAR = Exclusion("sidecar", "a document, or a sidecar that no scene reads")
_PREVIEW = Exclusion("preview", "named as a preview of a scene")
_LAYER = Exclusion("layer", "named as a layer of heights, angles or masks, and not of radar pixels")


def exclusion_of(name: str, is_beside: Beside) -> Exclusion | None:
    """Why a file of this name is no scene, or None if it is one."""
    stem, dot, suffix = name.rpartition(".")
    parts = _Name(name, name.lower(), stem if dot else name, suffix.lower() if dot else "")
    for rule in _RULES:
        if exclusion := rule(parts, is_beside):
            return exclusion
    return None


def is_temporary(name: str) -> bool:
    """Whether the name is hidden, or one that a download or a copy has until it is complete."""
    lower = name.lower()
    _, dot, suffix = lower.rpartition(".")
    if lower.startswith((".", "~")) or lower.endswith("~") or lower in _SYSTEM_NAMES:
        return True
    if dot and suffix in _TEMPORARY_SUFFIXES:
        return True
    if len(suffix) == 8 and _AWS_DRAFT.search(lower):
        return not _DATE.fullmatch(suffix)
    return "____" in lower and bool(_CDSETOOL_DRAFT.search(lower))


def _temporary(name: _Name, is_beside: Beside) -> Exclusion | None:
    # aria2 fills the final name out of order.
    return TEMPORARY if is_temporary(name.whole) or is_beside(f"{name.whole}.aria2") else None


def _sidecar(name: _Name, _is_beside: Beside) -> Exclusion | None:
    is_sidecar = name.suffix in _SIDECAR_SUFFIXES or name.lower == "manifest.safe"
    return _SIDECAR if is_sidecar or _CEOS_PART.match(name.lower) else None


def _layer(name: _Name, _is_beside: Beside) -> Exclusion | None:
    # Earth Engine names a file after its band.
    return _LAYER if _before(name, _LAYERS) is not None or name.stem.endswith(".angle") else None


def _preview(name: _Name, _is_beside: Beside) -> Exclusion | None:
    return _PREVIEW if _before(name, _PREVIEWS) is not None or _VENDOR_PREVIEW.match(name.lower) else None


def _analysis_ready_extra(name: _Name, _is_beside: Beside) -> Exclusion | None:
    if "_RTC" not in name.whole or not (names.HYP3.search(name.whole) or names.OPERA.match(name.whole)):
        return None
    if name.suffix in ("tif", "tiff", "zip") and _before(name, ("area", "rgb", "mask")) is None:
        return None
    return Exclusion(
        "layer", "one of the extra files of a HyP3 or OPERA product, whose VV or HH image is searched"
    )


def _other_channel(name: _Name, is_beside: Beside) -> Exclusion | None:
    masters: list[str] = []
    if ("vh" in name.lower or "hv" in name.lower) and names.is_cross_polarised(name.whole):
        sibling = names.co_polarised_name(name.whole)
        masters = [sibling, sibling.replace("-002", "-001")]  # Sentinel-1 numbers the co-polarised image 001
    elif alos := _ALOS_IMAGE.fullmatch(name.whole):
        _, product, scan, suffix = alos.groups("")
        masters = [f"IMG-{each}-{product}{scan and scan[:2] + '1'}{suffix}" for each in names.CO_POLARISED]
        masters = masters[: masters.index(name.whole)] if name.whole in masters else masters
    return _beside("channel", "another channel of", masters, is_beside)


def _companion(name: _Name, is_beside: Beside) -> Exclusion | None:
    masters: list[str] = []
    if (base := _before(name, _BESIDE_A_CHANNEL)) is not None:
        endings = _CHANNEL_ENDINGS + (() if name.stem.lower().endswith("area") else _IMAGE_ENDINGS)
        masters = [base + ending for ending in endings]
    elif name.suffix in ("png", "jpg"):
        masters = [name.stem + ending for ending in _CHANNEL_ENDINGS]
    if name.lower.startswith("iceye_"):  # one acquisition comes in several kinds of product
        detected = re.sub(r"_(SLC|CSI)(?=_|$)", "_GRD", name.stem) + ".tif"
        masters += [detected] if detected != name.whole else []
    return _beside("companion", "named as a companion of", masters, is_beside)


def _beside(rule: str, relation: str, masters: Iterable[str], is_beside: Beside) -> Exclusion | None:
    for master in masters:
        if is_beside(master):
            return Exclusion(rule, f"{relation} {master}")
    return None


def _before(name: _Name, last_words: tuple[str, ...]) -> str | None:
    """What precedes the last word of the stem, if that is one of these."""
    stem = name.stem.lower()
    if stem.endswith(last_words):
        for word in last_words:
            if stem.endswith(word) and stem[: -len(word)][-1:] in "_.-":
                return name.stem[: -len(word)][:-1]
    return None


_RULES = (_temporary, _sidecar, _layer, _preview, _analysis_ready_extra, _other_channel, _companion)
