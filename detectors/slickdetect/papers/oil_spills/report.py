"""The reproduction as tables of text, and as a web page with the figures."""

from pathlib import Path

from slickdetect.papers.oil_spills.experiments import (
    PUBLISHED_NEGATIVES,
    PUBLISHED_POSITIVES,
    Reproduction,
    Result,
)
from slickdetect.papers.oil_spills.figures import figure_3, figure_4, figure_5
from slickdetect.papers.page import TextTable, write_page

_TITLE = "Kubat, Holte & Matwin (1998), reproduced"
_METHOD = (
    "Figures are percentages, pooled over held-out rows; one spill is 2.4 points of acc+. CV is 5 runs of "
    "10-fold cross-validation, with counts summed. LOBO leaves out one image at a time. Intervals are 95%, "
    "from resampling the nine images. Column 1 is a serial number that leaks the class: it is kept, as in "
    "the paper's count of 49 features, except in the last table."
)
_FIGURES = (
    (3, figure_3, "The paper reports that g-mean and acc+ fall considerably as negatives are added."),
    (4, figure_4, "The paper reports that SHRINK is virtually unaffected by the number of negatives."),
    (5, figure_5, "A published point near our curve is a like trade-off, reached at another threshold."),
)


def tables(found: Reproduction) -> list[TextTable]:
    """Our figures beside the published ones."""
    images = [["image", *map(str, range(1, len(found.positives) + 1)), "all"]]
    for name, counts in (
        ("positives, ours", found.positives),
        ("positives, published", PUBLISHED_POSITIVES),
        ("negatives, ours", found.negatives),
        ("negatives, published", PUBLISHED_NEGATIVES),
    ):
        images.append([name, *map(str, counts), str(sum(counts))])
    return [
        TextTable("Table 2. Examples in the images", images),
        TextTable("Table 3. C4.5 and 1-NN after one-sided selection, CV", _results(found.table_3)),
        TextTable("Table 4. SHRINK, CV against LOBO", _results(found.table_4)),
        TextTable("Not in the paper: every learner without column 1, LOBO", _results(found.without_serial)),
    ]


def write_report(found: Reproduction, folder: Path) -> Path:
    """Writes the web page into `folder`, and returns its path."""
    figures = [(number, draw(found), remark) for number, draw, remark in _FIGURES]
    method = f"{_METHOD} Seed: {found.seed}."
    return write_page(folder, _TITLE, method, tables(found), figures, found.to_dict())


def _results(results: list[Result]) -> list[list[str]]:
    rows = [["", "g-mean", "acc+", "acc-", "g-mean interval", "AUC", "spills found", "false alarms"]]
    for result in results:
        ours, counts, published = result.ours, result.ours.confusion, result.published
        name = f"{result.name}, ours" if published else result.name
        rows.append(
            [
                name,
                *_percent(counts.g_mean, counts.acc_pos, counts.acc_neg),
                " to ".join(_percent(*ours.intervals["g_mean"])),
                *_percent(ours.roc.auc),
                f"{counts.tp} of {counts.tp + counts.fn}",
                f"{counts.fp} of {counts.fp + counts.tn}",
            ]
        )
        if published:
            shares = _percent(published.g_mean, published.acc_pos, published.acc_neg)
            rows.append([f"{result.name}, published", *shares, "", "", "", ""])
    return rows


def _percent(*shares: float) -> list[str]:
    return [f"{100 * share:.1f}" for share in shares]
