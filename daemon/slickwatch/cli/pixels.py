"""`slickwatch pixels`."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from slickdetect.common.text import printable
from slickdetect.errors import SceneError, UsageError
from slickwatch.cli import flags
from slickwatch.cli.columns import aligned
from slickwatch.cli.scene_paths import scenes_at
from slickwatch.cli.terminal import Progress, tell
from slickwatch.settings import load_settings

app = typer.Typer(help="Use a pixel classifier that was taught by clicking.", no_args_is_help=True)

_ENDING = ".classes.tif"


@app.command()
def classify(
    context: typer.Context,
    classifier: Annotated[Path, typer.Argument(metavar="CLASSIFIER", help="A saved classifier.")],
    scenes: Annotated[list[Path], typer.Argument(metavar="SCENE...", help="Scenes, or folders of them.")],
    out: Annotated[
        Path, typer.Option(metavar="DIR|FILE.tif", help=f"A folder for NAME{_ENDING}, or one scene's file.")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print a line of JSON for each scene.")] = False,
    workers: flags.Workers = None,
    units: flags.Units = None,
    pixel_size: flags.PixelSize = None,
    land: flags.Land = None,
) -> None:
    """Classify whole scenes into GeoTIFFs with a colour table and class names.

    A scene that cannot be classified gives a line on stderr and exit code 1.
    """
    settings = load_settings(context.params)

    from slickwatch.workers.process import usable_cores, use_one_thread_per_library

    use_one_thread_per_library()

    from slickdetect.geo.land import check_land
    from slickdetect.pixels.class_map import write_class_map
    from slickdetect.pixels.classifier import load_classifier

    taught, options = load_classifier(classifier), settings.detection_options()
    check_land(options.land)
    paths, failures = [scene for path in scenes for scene in scenes_at(path, (_ENDING,))], 0
    with ThreadPoolExecutor(settings.workers or usable_cores()) as threads:
        for path, target in zip(paths, _targets(paths, out), strict=True):
            try:
                with Progress(f"rows of {printable(path.name)}") as progress:
                    shares = write_class_map(taught, path, target, options, threads, progress.show)
            except SceneError as error:
                tell(f"{path}: {error}")
                failures += 1
                continue
            result = {"scene": printable(str(path)), "map": printable(str(target)), "shares": shares}
            parts = ", ".join(f"{printable(name)} {share:.1%}" for name, share in shares.items())
            print(json.dumps(result) if as_json else f"{result['map']}: {parts}", flush=True)
    raise typer.Exit(1 if failures else 0)


@app.command()
def paper(
    context: typer.Context,
    image: Annotated[Path, typer.Argument(metavar="IMAGE", help="A picture or a radar scene.")],
    mask: Annotated[Path, typer.Argument(metavar="MASK", help="A PNG of the same size, a colour a class.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Folder for the report.")] = Path("pixels-report"),
    unlabelled: Annotated[
        str, typer.Option(metavar="RRGGBB,...|none", help="Colours of the mask that are no class.")
    ] = "9b9b9b",
    runs: Annotated[int, typer.Option(metavar="N", min=1, max=10_000, help="Runs for each curve.")] = 100,
    seed: flags.Seed = 0,
    as_json: flags.AsJson = False,
    units: flags.Units = None,
    pixel_size: flags.PixelSize = None,
) -> None:
    """Reproduce the experiments of Piater, Riseman & Utgoff (1998).

    Prints Table 1, and writes it with Figures 4 and 6 to DIR/report.html. The teacher is simulated.
    """
    options, ignored = load_settings(context.params).detection_options(), _colours(unlabelled)

    from slickdetect.papers.pixel_classifier.experiments import reproduce
    from slickdetect.papers.pixel_classifier.report import tables, write_report
    from slickdetect.papers.pixel_classifier.truth import read_truth
    from slickdetect.pixels.surface import open_surface

    try:
        surface = open_surface(image, options)
    except SceneError as error:
        raise SceneError(f"{image}: {error}") from None
    truth, colours = read_truth(mask, surface, ignored)
    tell(f"the mask's classes are {', '.join(colours)}")
    try:
        out.mkdir(parents=True, exist_ok=True)
        with Progress("runs") as progress:
            found = reproduce(surface, truth, runs, seed, progress.show)
        page = write_report(found, out)
    except OSError as error:
        raise UsageError(f"cannot write the report in {out}: {error.strerror}") from None
    as_text = "\n\n".join(f"{each.title}\n{aligned(each.rows)}" for each in tables(found))
    print(json.dumps(asdict(found)) if as_json else as_text)
    tell(f"the report with its figures is {page}")


def _targets(paths: list[Path], out: Path) -> list[Path]:
    """A file for each scene. Scenes of the same name are numbered."""
    targets: dict[Path, None] = {}
    if out.suffix.lower() in (".tif", ".tiff") and not out.is_dir():
        if len(paths) > 1:
            raise UsageError(f"there are {len(paths)} scenes: give --out a folder")
        targets = {out: None}
    else:
        for path in paths:
            stem = path.absolute().stem
            target, number = out / f"{stem}{_ENDING}", 1
            while target in targets:
                number += 1
                target = out / f"{stem}-{number}{_ENDING}"
            targets[target] = None
    if {path.resolve() for path in paths} & {target.resolve() for target in targets}:
        raise UsageError("--out would overwrite a scene: name another file or folder")
    return list(targets)


def _colours(text: str) -> list[int]:
    words = [] if text.lower() == "none" else [word.strip().removeprefix("#") for word in text.split(",")]
    if not all(re.fullmatch("[0-9a-fA-F]{6}", word) for word in words):
        raise UsageError(f"--unlabelled takes colours such as 9b9b9b,000000, or none, not {text!r}")
    return [int(word, 16) for word in words]
