"""Speed of teaching on a simulated 8000x8000 scene: `python -m benchmarks.pixels`. Exits 1 on a miss."""

import os
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from slickdetect.common.tasks import Tasks
from slickdetect.model import load_model
from slickdetect.options import DetectionOptions
from slickdetect.pixels.class_map import write_class_map
from slickdetect.pixels.muting import muted_regions
from slickdetect.pixels.project import Project
from slickdetect.pixels.viewport import Viewport
from slickdetect.pixels.warming import warm_up
from slickdetect.regions.search import loaded_scene, search
from slickdetect.scenes.opening import open_scene
from slickdetect.simulation import write_scene

SIDE, VIEW, CLICKS, TARGET_MS = 8000, (1000, 800), 40, 100
WINDOWS = {"whole scene": (0, 0, SIDE, SIDE), "one pixel a pixel": (3000, 3000, *VIEW)}


def timed(work, *arguments, **keywords):
    start = time.perf_counter()
    result = work(*arguments, **keywords)
    return 1e3 * (time.perf_counter() - start), result


def time_clicks(project, image, clicks, view):
    """From the click, with its write to disk, to the first tile and to the last."""
    first, last = [], []
    for column, row, class_id in clicks:
        start = time.perf_counter()
        tiles = view.tiles(project.click(image.id, column, row, class_id, size=3), near=(column, row))
        next(tiles)
        first.append(1e3 * (time.perf_counter() - start))
        list(tiles)
        last.append(1e3 * (time.perf_counter() - start))
    return first, last


def time_muting(classifier, path, tasks):
    scene = open_scene(path, DetectionOptions(), path.parent)
    with loaded_scene(scene, DetectionOptions(), tasks) as (workspace, land_cells):
        regions = search(workspace, False, land_cells, load_model().networks, None, tasks).regions
        for asked in (regions.take(np.arange(min(20, len(regions)))), regions):
            took = min(timed(muted_regions, classifier, scene, workspace, asked)[0] for _ in range(5))
            print(f"muting, asked about {len(asked)} regions: {took:.1f} ms")


def main(folder, threads):
    scene = folder / "scene.tif"
    slicks = write_scene(scene, size=SIDE, slicks=CLICKS // 2, patches=200)
    warm_up()
    met = True
    with Project(folder / "project") as project:
        sea, slick = project.add_class("sea").id, project.add_class("slick", mute=True).id
        took, image = timed(project.add_image, scene, executor=threads)
        print(f"adding the scene: {took:.0f} ms")
        random, clicks = np.random.default_rng(0), []
        for number, middle in enumerate(slicks):
            # Every third click on the sea is mistaken, so that the tree grows and asks for texture.
            clicks += [(*middle, slick), (*random.uniform(0, SIDE, 2), slick if number % 3 == 2 else sea)]
        surface = project.surface(image.id)
        for name, window in WINDOWS.items():
            for prepared in (True, False):
                for _ in project.clicks():
                    project.undo()
                view = Viewport(surface, window, VIEW)
                state = f"prepared in {timed(view.prepare)[0]:.0f} ms" if prepared else "not prepared"
                first, last = time_clicks(project, image, clicks, view)
                print(
                    f"{name}, {state}: first tile {np.median(first):.1f} ms; "
                    f"whole view {np.median(last):.0f} ms, slowest {max(last):.0f} ms (target {TARGET_MS} ms)"
                )
                met &= (max(last) if prepared else np.median(last)) < TARGET_MS
        classifier = project.classifier()
    print(f"the tree has {classifier.node_count} nodes and uses {', '.join(classifier.features_used)}")
    took, _ = timed(write_class_map, classifier, scene, folder / "classes.tif", DetectionOptions(), threads)
    print(f"class GeoTIFF of the whole scene: {took / 1e3:.1f} s")
    time_muting(classifier, scene, Tasks(threads))
    return met


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(os.cpu_count()) as pool:
        sys.exit(0 if main(Path(name), pool) else 1)
