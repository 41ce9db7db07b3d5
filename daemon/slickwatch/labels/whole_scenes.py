"""Searches a labelled image, and turns what is said of it into labels."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import shapely

from slickdetect.detection import detect_scene
from slickdetect.errors import SceneError
from slickdetect.model import load_model
from slickdetect.options import DetectionOptions
from slickdetect.scenes.identity import scene_ids
from slickwatch.labels import LabelError
from slickwatch.labels.images import MASK_SUFFIXES, LabelledImage
from slickwatch.labels.importing import Effect, Entry, store_entry
from slickwatch.labels.marks import marked_outlines
from slickwatch.labels.pixels import keep_pixels
from slickwatch.labels.places import Measured, SearchedScene
from slickwatch.labels.verdicts import record
from slickwatch.settings import Settings
from slickwatch.store import Store
from slickwatch.store.labels import Origin, Verdict

# Masks are rough: what lies this near one is taken neither for oil nor for clean sea.
_DOUBT_CELLS = 3
# The search finds nothing smaller, and a mask's specks are not as many spills.
_LEAST_CELLS = 12
_SAMPLES, _INVERSION_MARGIN = 32, 0.05


def search_images(
    images: Sequence[LabelledImage], options: DetectionOptions, store: Store | None = None
) -> Iterator[tuple[LabelledImage, list[Entry] | str]]:
    """Each image with its labels, or with the reason why it has none."""
    for image in images:
        try:
            yield (
                image,
                _search(image, options, store.identities.resolve(scene_ids(image.path)) if store else None),
            )
        except (SceneError, LabelError) as error:
            yield image, str(error)


def _search(image: LabelledImage, options: DetectionOptions, scene_id: str | None) -> list[Entry]:
    """A label for each marked slick and one for the rest; or one for the whole."""
    options = replace(options, pixel_size_m=image.pixel_size_m or options.pixel_size_m)
    found = detect_scene(
        image.path, load_model(), replace(options, theta=1, mute_classifier=None), scene_id=scene_id
    )
    about, table = found.report["scene"], found.regions
    scene = SearchedScene(about["id"], image.name, None, table)
    marked = []
    if image.marks is not None:
        marked = marked_outlines(image.marks, about["width"], about["height"], table.geolocation)
        _refuse_ambiguous(image, marked, scene)
    if image.marks is None or (not marked and image.opinion.verdict != Verdict.OIL):
        return [Entry(scene.outlined(scene.frame, Origin.SCENE), image.opinion)]
    if _is_inverted(shapely.union_all(marked), scene):
        raise LabelError(f"{image.marks} marks the bright sea and not the dark regions: is it inverted?")
    across, down = table.grid.cell_px
    slicks = [outline for outline in marked if outline.area >= _LEAST_CELLS * across * down]
    # One file of polygons may serve several scenes, but not none.
    slicks = [outline for outline in slicks if outline.intersection(scene.frame).area] or slicks
    entries = [Entry(scene.outlined(outline), image.opinion) for outline in slicks]
    doubtful = shapely.union_all(shapely.buffer(marked, _DOUBT_CELLS * max(across, down), quad_segs=1))
    rest = scene.frame.difference(shapely.simplify(doubtful, 1))
    if rest.area and image.opinion.verdict == Verdict.OIL:
        clean = replace(image.opinion, verdict=Verdict.LOOK_ALIKE.value, note=None)
        entries.append(Entry(scene.outlined(rest, Origin.SCENE), clean))
    return entries


def _refuse_ambiguous(image: LabelledImage, marked: list[shapely.Geometry], scene: SearchedScene) -> None:
    assert image.marks is not None
    suffix, frame = image.marks.suffix.lower(), scene.frame
    if not marked and suffix in (".jpg", ".jpeg") and image.opinion.verdict == Verdict.OIL:
        raise LabelError(
            f"{image.marks} is empty, but JPEG can erase a mask of 0 and 1; save it as PNG, "
            "or give the scene the verdict look-alike"
        )
    if suffix in MASK_SUFFIXES and any(outline.covers(frame) for outline in marked):
        raise LabelError(
            f"{image.marks} marks everything, as an inverted mask of clean sea would; "
            "give the scene a verdict in place of the mask"
        )


def _is_inverted(marked: shapely.Geometry, scene: SearchedScene) -> bool:
    """Whether the marks cover most of the scene, and yet less of its dark regions than of the rest."""
    covered, table = marked.intersection(scene.frame).area / scene.frame.area, scene.table
    if covered <= 0.5 or not len(table):
        return False
    (x, y), (across, down) = table.regions.sample(_SAMPLES), table.grid.cell_px
    under = shapely.intersects_xy(marked, x * across, y * down).mean(axis=1)
    return bool(np.average(under, weights=table.facts["cells"]) < covered - _INVERSION_MARGIN)


def store_image(
    store: Store, settings: Settings, image: LabelledImage, entries: list[Entry]
) -> Counter[Effect]:
    """It replaces what an earlier import said of the whole scene. Verdicts given here stay."""
    if not entries:
        return Counter()
    scene_id, label_ids = entries[0].measured.place.scene_id, {entry.measured.place.id for entry in entries}
    with store.transaction():
        for label in store.labels.latest(scene_id=scene_id):
            place = label.place
            if place.report_id is None and place.origin != Origin.REGION and place.id not in label_ids:
                taken_back = replace(image.opinion, verdict=None, kind=None, note=None)
                record(store, Measured(place), taken_back)
                store.labels.forget_imports(place.id)
        effects = Counter(store_entry(store, entry, image.path) for entry in entries)
        store.labels.note_source(scene_id, image.path)
    keep_pixels(store, replace(settings, pixel_size=image.pixel_size_m or settings.pixel_size), scene_id)
    return effects
