"""Table 1 and Figures 4 and 6, as a web page."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from slickdetect.papers.page import TextTable, write_page
from slickdetect.papers.pixel_classifier.experiments import CLICKS, Reproduction

_TITLE = "Piater, Riseman & Utgoff (1998), reproduced"
_LINES = {
    "teacher": ("simulated teacher, one pixel a click", "-", "#0072b2"),
    "teacher_3x3": ("simulated teacher, 3x3 a click", "--", "#009e73"),
    "random": ("random pixels, classes equally likely", "-.", "#d55e00"),
    "random_mistakes": ("random among mistakes", "-", "#cc79a7"),
}
_PUBLISHED = [
    ["", "person, 1 pixel", "person, 3x3", "batch", "batch, pruned"],
    ["clicks", "19", "30", "", ""],
    ["examples", "19", "270", "16,916", "16,916"],
    ["% correct", "84.0", "85.1", "86.3", "86.4"],
    ["tree nodes", "9", "25", "143", "71"],
    ["features used", "3", "7", "15", "15"],
]
_COLUMNS = (
    ("teacher", "teacher", 19),
    ("teacher, 3x3", "teacher_3x3", 30),
    ("teacher", "teacher", CLICKS),
    ("random", "random", CLICKS),
    ("mistakes", "random_mistakes", CLICKS),
    ("batch", "batch", 0),
    ("batch, pruned", "batch_pruned", 0),
)


def tables(found: Reproduction) -> list[TextTable]:
    """Our figures beside the published ones."""
    columns = [[row[0] for row in _PUBLISHED]]
    for title, name, clicks in _COLUMNS:
        outcome, at = found.outcomes[name], clicks - 1
        sizes = (f"{values[at]:,.0f}" for values in (outcome.nodes, outcome.features))
        accuracy = f"{100 * outcome.accuracy[at]:.1f}"
        columns.append([title, str(clicks or ""), f"{outcome.examples[at]:,.0f}", accuracy, *sizes])
    return [
        TextTable(
            f"Table 1, on this image ({len(found.feature_names)} features, simulated teacher)",
            [list(row) for row in zip(*columns, strict=True)],
        ),
        TextTable("Table 1 as published, on another image (Fort Hood, 17 features)", _PUBLISHED),
    ]


def write_report(found: Reproduction, folder: Path) -> Path:
    """Writes the web page into `folder`, and returns its path."""
    method = (
        "The teacher is simulated: it clicks a typical pixel of the commonest mistake. Each curve is the "
        f"mean of {found.runs} runs, with its 95% confidence band. Accuracy is on {found.scored_pixels:,} "
        "random pixels that are never trained on. They come from the one image, as in the paper, so it says "
        "nothing of other images. The batch tree learns from random pixels, where the paper's had four "
        f"squares. Seed: {found.seed}."
    )
    figures = (
        (
            4,
            _figure(found, "teacher", "teacher_3x3", "random"),
            "The paper reports that a teacher nears batch accuracy in few clicks, and random pixels slowly.",
        ),
        (
            6,
            _figure(found, "random", "random_mistakes"),
            "The paper reports that random mistakes lead at first, and fall behind after about 40 pixels.",
        ),
    )
    return write_page(folder, _TITLE, method, tables(found), figures, found)


def _figure(found: Reproduction, *names: str) -> Figure:
    figure = Figure((7, 4.6), layout="constrained")
    axes, clicks, batch = figure.subplots(), np.arange(1, CLICKS + 1), found.outcomes["batch"]
    axes.axhline(
        100 * batch.accuracy[0], color="#222222", ls=":", label=f"batch, {batch.examples[0]:,.0f} pixels"
    )
    for name in names:
        label, style, colour = _LINES[name]
        accuracy, margin = 100 * np.array([found.outcomes[name].accuracy, found.outcomes[name].margin])
        axes.plot(clicks, accuracy, style, color=colour, label=label)
        axes.fill_between(clicks, accuracy - margin, accuracy + margin, color=colour, alpha=0.15, lw=0)
    # The first clicks, before every class has one, would flatten the rest.
    lowest = min(100 * found.outcomes[name].accuracy[3] for name in names)
    axes.set(xlabel="clicks", ylabel="pixels correct (%)", xlim=(0, CLICKS), ylim=(lowest - 3, 100.5))
    axes.grid(color="#eeeeee")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower right", frameon=False)
    return figure
