"""Opens any supported file or product folder as a Scene."""

import posixpath
import struct
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from slickdetect.common import limits
from slickdetect.errors import SceneError
from slickdetect.geo.datasets import file_format
from slickdetect.options import DetectionOptions
from slickdetect.scenes import discovery, names
from slickdetect.scenes.jpeg_holes import refuse_holes
from slickdetect.scenes.readers.ceos import open_ceos
from slickdetect.scenes.readers.envisat import open_envisat
from slickdetect.scenes.readers.images import open_image
from slickdetect.scenes.readers.packages import Folder, Package, Zip, open_zip
from slickdetect.scenes.readers.radarsat import open_radarsat
from slickdetect.scenes.readers.sentinel1 import open_sentinel1
from slickdetect.scenes.scene import Scene


def open_scene(path: Path, options: DetectionOptions, scratch: Path) -> Scene:
    """`scratch` is an empty folder that must outlive the scene: a zip's image is unpacked there.

    Raises SceneError, or IncompleteSceneError if what is missing may still arrive.
    """
    try:
        scene = _open_product(Folder(path)) if path.is_dir() else _open_file(path, options, scratch)
    except SceneError as error:
        # Completing or mending such a product would not help, so say both.
        if (kind := names.unusable_kind(path.name)) and kind not in str(error):
            raise SceneError(f"by its name, {kind}; also, {error}") from error
        raise
    except OSError as error:
        raise SceneError(f"cannot be read or unpacked: {error.strerror}") from error
    except (ValueError, LookupError, ArithmeticError, struct.error) as error:
        raise SceneError(f"the metadata is damaged ({' '.join(str(error).split())[:200]})") from error
    if not all(limits.MIN_PIXEL_M <= side <= limits.MAX_PIXEL_M for side in scene.pixel_size_m):
        raise SceneError(
            f"pixels of {scene.pixel_size_m[0]:.3g} x {scene.pixel_size_m[1]:.3g} m cannot be searched "
            f"(the limits are {limits.MIN_PIXEL_M:g} and {limits.MAX_PIXEL_M:g} m): check the georeferencing"
        )
    return scene


def _open_file(path: Path, options: DetectionOptions, scratch: Path, zip_depth: int = 0) -> Scene:
    match file_format(path):
        case "zip" if zip_depth == limits.MAX_ZIP_DEPTH:
            raise SceneError(f"zips are nested more than {limits.MAX_ZIP_DEPTH} deep")
        case "zip":
            archive = open_zip(path, Path(tempfile.mkdtemp(dir=scratch)))
            return _open_zip(archive, options, scratch, zip_depth + 1)
        case "ESAT":
            return open_envisat(path)
        case "SAR_CEOS":
            return open_ceos(path, scratch)
        case driver:
            if driver == "JPEG":
                refuse_holes(path)
            return open_image(path, driver, options)


def _open_product(package: Package) -> Scene:
    # RCM has a manifest.safe too, so it is recognised first.
    if "product.xml" in package.sizes or package.name.upper().startswith("RS2_"):
        return open_radarsat(package, "product.xml")
    is_rcm = package.name.upper().startswith("RCM")
    if is_rcm or any(name.startswith(("metadata/", "imagery/")) for name in package.sizes):
        return open_radarsat(package, "metadata/product.xml")
    return open_sentinel1(package)


def _open_zip(archive: Zip, options: DetectionOptions, scratch: Path, zip_depth: int) -> Scene:
    found = _scenes_in(archive)
    if len(found) != 1:
        raise SceneError(
            f"the zip holds {len(found)} scenes: unzip it" if found else "the zip holds no scene"
        )
    folder, name = posixpath.split(found[0])
    inside = archive.inside(folder and f"{folder}/")
    if not name:
        return _open_product(inside)
    for candidates in discovery.sidecar_names(name).values():
        for sidecar in set(candidates) & set(inside.sizes):
            inside.extract(sidecar, limits.MAX_XML_BYTES)
    try:
        scene = _open_file(inside.extract_image(name), options, scratch, zip_depth)
    except SceneError as error:
        raise SceneError(f"in the zip, {name[-60:]!r}: {error}") from error
    return replace(scene, acquired=scene.acquired or names.time_in(archive.name))


def _scenes_in(archive: Zip) -> list[str]:
    """By the inbox's own rules. A product folder ends in a slash, or is "" for the whole zip."""
    files: dict[str, set[str]] = defaultdict(set)
    folders: dict[str, set[str]] = defaultdict(set)
    for member in archive.sizes:
        *parents, name = member.split("/", limits.MAX_FOLDER_DEPTH)
        prefix = ""
        for parent in parents:
            folders[prefix].add(parent)
            prefix += f"{parent}/"
        files[prefix].add(name)
    found, pending = [], [""]
    while pending:
        prefix = pending.pop()
        if discovery.is_product(posixpath.basename(prefix[:-1]), files[prefix], folders[prefix]):
            found.append(prefix)
        else:
            found += [prefix + name for name in discovery.scene_files(files[prefix])]
            pending += [f"{prefix}{name}/" for name in folders[prefix] if not discovery.is_temporary(name)]
    # Archives come with notes and plots of many kinds, which count only if there is nothing better.
    return [name for name in found if discovery.is_named_like_a_scene(name)] or found
