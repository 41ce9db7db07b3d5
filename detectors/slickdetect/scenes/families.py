"""The registry of products that come as a folder: how each is recognised, and which reader opens it.

A product is recognised from its first file on, so that no part of it is taken for a scene while it arrives.
Readers are named and not imported, because discovery uses only the standard library.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from slickdetect.scenes.contents import Contents

_SENTINEL1_NAME = re.compile(r"s1[a-z]_\w\w_(grd|slc|raw|ocn)", re.IGNORECASE)
_RTC_IMAGE = re.compile(r"[._-]rtc[._-](.*\.)?tiff?$", re.IGNORECASE)


@dataclass(frozen=True)
class Family:
    recognises: Callable[[Contents], bool]
    reader: str  # "module:function" in readers/, called with the package, the options and a scratch folder
    # For a product whose image stands alone: it is all that the scene's id covers.
    image: re.Pattern[str] | None = None


def _is_zarr(folder: Contents) -> bool:
    markers = (".zgroup", ".zarray", ".zmetadata", "zarr.json")
    return folder.name.lower().endswith(".zarr") or any(marker in folder.files for marker in markers)


def _is_rcm(folder: Contents) -> bool:
    parts = [part for part in ("metadata", "imagery") if part in folder.folders]
    if re.match(r"rcm\d_ok", folder.name, re.IGNORECASE):
        return bool(parts) or "manifest.safe" in folder.files
    return bool(parts) and ("manifest.safe" in folder.files or "product.xml" in folder.files_in("metadata"))


def _is_radarsat2(folder: Contents) -> bool:
    is_named = folder.name.lower().startswith("rs2_ok")
    return "product.xml" in folder.files or (is_named and any(f.startswith("imagery_") for f in folder.files))


def _is_terrasar(folder: Contents) -> bool:
    is_named = re.match(r"(TSX|TDX|PAZ)1_SAR_", folder.name)
    has_parts = any(part in folder.folders for part in ("PREVIEW", "ANNOTATION", "AUXRASTER", "SUPPORT"))
    return "IMAGEDATA" in folder.folders or bool(is_named and has_parts)


def _is_saocom(folder: Contents) -> bool:
    if "_SAR_EOSSP_" in folder.name:
        return any(part in folder.folders for part in ("Config", "Data", "Images"))
    return any("acqid" in name.lower() for name in folder.files_in("Data"))


def _is_sentinel1_rtc(folder: Contents) -> bool:
    return any(map(_RTC_IMAGE.search, folder.files_in("measurement")))


def _is_sentinel1(folder: Contents) -> bool:
    has_manifest = "manifest.safe" in folder.files or "productInfo.json" in folder.files
    has_parts = "measurement" in folder.folders or "annotation" in folder.folders
    if folder.name.lower().endswith(".safe"):  # unless it only wraps the product, as unzipping can leave it
        inside = (*folder.folders, *folder.files)
        return has_manifest or not any(name.lower().endswith((".safe", ".zip")) for name in inside)
    if _SENTINEL1_NAME.match(folder.name):
        return has_manifest or has_parts
    return has_manifest and (has_parts or len(folder.files) == 1)


# The first that applies wins: RCM has a manifest.safe too, and a Zarr store or RTC folder a Sentinel-1 name.
FAMILIES = (
    Family(_is_zarr, "zarr:refuse_zarr"),
    Family(_is_radarsat2, "radarsat:open_radarsat2"),
    Family(_is_rcm, "radarsat:open_rcm"),
    Family(_is_terrasar, "image_folders:open_terrasar", re.compile(r"IMAGEDATA/[^/]*\.(?i:tiff?|cos)")),
    Family(_is_saocom, "image_folders:open_saocom", re.compile(r"Data/[^/]*(?<!\.xml)")),
    Family(_is_sentinel1_rtc, "image_folders:open_sentinel1_rtc", re.compile(r"measurement/[^/]*\.tiff?")),
    Family(_is_sentinel1, "sentinel1:open_sentinel1"),
)


def family_of(folder: Contents) -> Family | None:
    """None for a folder that is no product, whose files are then taken one by one."""
    return next((family for family in FAMILIES if family.recognises(folder)), None)
