"""Figures 3, 4 and 5. The paper gives its curves only as drawings, so its tables' values are marked."""

from typing import Literal

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from slickdetect.papers.oil_spills.experiments import NEGATIVES_SAMPLED, Accuracies, Reproduction

# The paper's line styles, in colours that the colour-blind can tell apart.
_LINES = (
    ("g_mean", "g-mean", "-", "#222222"),
    ("acc_neg", "acc-", "--", "#0072b2"),
    ("acc_pos", "acc+", ":", "#d55e00"),
)
_SIZE_IN = (6.0, 4.6)


def figure_3(found: Reproduction) -> Figure:
    """C4.5 and 1-NN without selection, as the classes grow more unequal."""
    figure = Figure((2 * _SIZE_IN[0], _SIZE_IN[1]), layout="constrained")
    for axes, name in zip(figure.subplots(1, 2), ("C4.5", "1-NN"), strict=True):
        _imbalance(axes, f"{name} without selection", found.imbalance[name])
    return figure


def figure_4(found: Reproduction) -> Figure:
    """SHRINK, as the classes grow more unequal."""
    figure = Figure(_SIZE_IN, layout="constrained")
    _imbalance(figure.subplots(), "SHRINK", found.imbalance["SHRINK"], found.table_4[0].published)
    return figure


def figure_5(found: Reproduction) -> Figure:
    """Our ROC curves, with the published points."""
    figure = Figure(_SIZE_IN, layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 100], [0, 100], color="#bbbbbb", linewidth=0.8)
    for result, colour in zip(found.table_4, ("#0072b2", "#d55e00"), strict=True):
        roc, name = result.ours.roc, result.name
        for curve, style, label in (
            (roc, "-", f"{name}, area {roc.auc:.2f}"),
            (roc.convex_hull(), ":", f"{name}, convex hull"),
        ):
            x, y = 100 * curve.false_positive_rate, 100 * curve.true_positive_rate
            axes.plot(x, y, style, color=colour, label=label)
        for point, marker, whose in (
            (result.ours.confusion, "o", "ours"),
            (result.published, "D", "published"),
        ):
            if point:
                where = (100 * (1 - point.acc_neg), 100 * point.acc_pos)
                face = colour if whose == "ours" else "white"
                axes.plot(*where, marker, color=colour, mfc=face, label=f"{name} at threshold 0, {whose}")
    axes.set(title="SHRINK's ROC curves", xlabel="false positive rate (%)", xlim=(0, 100))
    _finish(axes, "accuracy on positives (%)", "lower right")
    return figure


def _imbalance(axes: Axes, title: str, curve: list[Accuracies], published: Accuracies | None = None) -> None:
    for measure, label, style, colour in _LINES:
        values = [100 * getattr(point, measure) for point in curve]
        axes.plot(NEGATIVES_SAMPLED, values, style, marker=".", color=colour, label=label)
        if published:
            where = (NEGATIVES_SAMPLED[-1], 100 * getattr(published, measure))
            axes.plot(*where, "D", color=colour, mfc="white", label=f"{label}, published (Table 4)")
    axes.set(title=title, xlabel="number of negative examples", xlim=(0, 930))
    _finish(axes, "%", "lower left")


def _finish(axes: Axes, ylabel: str, legend_at: Literal["lower left", "lower right"]) -> None:
    axes.set(ylabel=ylabel, ylim=(0, 102))
    axes.grid(color="#eeeeee")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc=legend_at, fontsize="small", frameon=False)
