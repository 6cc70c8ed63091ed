"""The report's charts, as SVG. They hold only numbers and our own words."""

import io

from matplotlib import dates, rc_context, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from int2ba.store.stage_results import Accuracy, Bin

OURS, THEIRS, FAINT = "#1f6f54", "#8a8f98", "#e3e5e8"


def accuracy_chart(days: list[Accuracy]) -> str:
    axes, when = _axes("", "In the top ten"), dates.date2num([one.day for one in days])
    for shares, label, colour in (
        ([one.recall_at_10 for one in days], "Int2Ba", OURS),
        ([one.buy_again_recall_at_10 for one in days], "Buy again", THEIRS),
    ):
        axes.plot(when, shares, "o-", markersize=3, color=colour, label=label)
    axes.yaxis.set_major_formatter(ticker.PercentFormatter(1))
    first, last = when[0], when[-1]
    axes.set_xlim(first - 0.5, last + 0.5)
    axes.xaxis.set_major_locator(dates.DayLocator(interval=int(last - first) // 6 + 1))
    axes.xaxis.set_major_formatter(dates.DateFormatter("%d %b"))
    axes.set_ylim(0, 1.1 * axes.get_ylim()[1])
    axes.legend(frameon=False, loc="lower left")
    return _svg(axes)


def calibration_chart(bins: list[Bin]) -> str:
    axes = _axes("Chance given", "Share then bought")
    given, bought = [b.expected / b.rows for b in bins], [b.bought / b.rows for b in bins]
    top = 1.1 * max(*given, *bought)
    axes.plot([0, top], [0, top], "--", color=THEIRS, linewidth=1)
    axes.plot(given, bought, "o-", markersize=4, color=OURS)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(ticker.PercentFormatter(1, decimals=0))
    return _svg(axes)


def _axes(across: str, up: str) -> Axes:
    figure = Figure(figsize=(5.4, 3.1))
    figure.subplots_adjust(left=0.13, right=0.97, top=0.96, bottom=0.16)
    axes = figure.add_subplot(xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color=FAINT)
    return axes


def _svg(axes: Axes) -> str:
    drawn, figure = io.StringIO(), axes.get_figure(root=True)
    assert figure is not None
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(
            drawn, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
        )
    return drawn.getvalue()[drawn.getvalue().index("<svg") :]
