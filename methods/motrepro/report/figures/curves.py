"""A table's rows as curves with their intervals, such as Figure A2's."""

from itertools import cycle
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from motrepro.experiments.task import Task
from motrepro.report.drawing import BLUE, GREEN, ORANGE, PURPLE, SKY, VERMILION
from motrepro.report.figures.definition import Curves, Plot
from motrepro.report.figures.style import GREY, figure
from motrepro.report.tables.cells import Cells
from motrepro.report.tables.definition import METRICS, TableDefinition
from motrepro.report.tables.job import write_table
from motrepro.scoring.intervals import Interval

_LOOKS = list(zip((BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY), "osD^vP", strict=True))
_PLOT_HEIGHT = 1.45  # inches
_NUDGE = 0.012  # of the axis, between lines whose intervals would hide each other


def run(task: Task, out: Path) -> None:
    definition = task.settings["definition"]
    draw_curves(task, Curves(**definition["curves"]), write_table(task, TableDefinition(**definition["table"])))


def draw_curves(task: Task, curves: Curves, cells: Cells) -> None:
    with figure(task, _PLOT_HEIGHT * len(curves.metrics) + 0.5) as body:
        grid = body.subplots(len(curves.metrics), len(curves.plots), sharex="col", sharey="row", squeeze=False)
        for line, metric in zip(grid, curves.metrics, strict=True):
            for axes, plot in zip(line, curves.plots, strict=True):
                _draw(
                    axes, plot, curves, {row: _shown(cells, row, metric, curves) for row, own in cells if own == metric}
                )
            line[0].set_ylabel(METRICS[metric].heading + ", change" * bool(curves.relative_to))
        for axes, plot in zip(grid[-1], curves.plots, strict=True):
            axes.set(xlabel=plot.axis, xticks=sorted({x for line in plot.lines.values() for x in line.values()}))
            axes.xaxis.set_major_formatter("{x:g}")
        handles, labels = grid[0, 0].get_legend_handles_labels()
        body.legend(handles, labels, loc="outside lower center", ncols=len(labels))


def _shown(cells: Cells, row: str, metric: str, curves: Curves) -> Interval | None:
    if curves.relative_to is None:
        return cells[row, metric].measured
    return Interval(0, 0, 0) if row == curves.relative_to else cells[row, metric].differences.get(curves.relative_to)


def _draw(axes: Axes, plot: Plot, curves: Curves, values: dict[str, Interval | None]) -> None:
    if curves.relative_to:
        axes.axhline(0, color=GREY, linewidth=0.5)
    for row, dashes in zip(curves.levels, cycle(("--", ":", "-."))):
        if level := values[row]:
            axes.axhline(level.value, color=GREY, linewidth=0.9, linestyle=dashes, label=row)
    span = np.ptp([x for line in plot.lines.values() for x in line.values()])
    for index, ((name, line), (colour, marker)) in enumerate(zip(plot.lines.items(), cycle(_LOOKS))):
        points = [(x, one.value, one.low, one.high) for row, x in line.items() if (one := values[row])]
        x, value, low, high = np.array(points, dtype=float).reshape(-1, 4).T
        x += _NUDGE * span * (index - (len(plot.lines) - 1) / 2)
        bars = np.array([value - low, high - value])
        axes.errorbar(x, value, bars, color=colour, marker=marker, markersize=3, elinewidth=0.7, label=name)
