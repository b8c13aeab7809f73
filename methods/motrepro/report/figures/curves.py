"""Curves of the paired differences between a table's rows, such as Figure A2's."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from motrepro.experiments.task import Task
from motrepro.report.drawing import BLUE, GREEN, ORANGE, PURPLE, SKY, VERMILION
from motrepro.report.figures.definition import Curves, Plot
from motrepro.report.figures.style import GREY, figure
from motrepro.report.metrics import METRICS
from motrepro.report.tables.definition import TableDefinition
from motrepro.report.tables.job import write_table
from motrepro.report.tables.reach import Reach
from motrepro.scoring.intervals import Interval

_LOOKS = list(zip((BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY), "osD^vP", strict=True))
_PLOT_HEIGHT = 1.45  # inches
_NUDGE = 0.012  # of the axis, between lines whose intervals would hide each other


def run(task: Task, out: Path) -> None:
    definition = task.settings["definition"]
    curves = Curves(**definition["curves"])
    reach = Reach(curves.reach, curves.metrics[0], curves.relative_to, curves.plots[0].lines) if curves.reach else None
    found = write_table(task, TableDefinition(**definition["table"]), reach)
    in_a_row, shape = len(curves.plots) == 1, (len(curves.metrics), len(curves.plots))
    with figure(task, 2.9 if in_a_row else _PLOT_HEIGHT * shape[0] + 0.3) as body:
        # A single plot's metrics stand side by side.
        grid = (
            body.subplots(*shape[::-1], squeeze=False).T
            if in_a_row
            else body.subplots(*shape, squeeze=False, sharey="row")
        )
        for line, metric in zip(grid, curves.metrics, strict=True):
            base = found[curves.relative_to].get(metric)
            changes = {row: (own[metric] - base).interval() for row, own in found.items() if base and metric in own}
            for axes, plot in zip(line, curves.plots, strict=True):
                _draw(axes, plot, curves.levels, changes)
            line[0].set_ylabel(f"{METRICS[metric].heading} − {curves.relative_to}")
        if reach:
            level = reach.level(found) * (1 - 1 / reach.share)
            grid[0, 0].axhline(level, color=GREY, linewidth=0.9, linestyle=":", label=reach.name)
        handles, labels = grid[0, 0].get_legend_handles_labels()
        reached = reach.texts(found) if reach else {}
        labels = [f"{label} ({reached[label]})" if label in reached else label for label in labels]
        body.legend(handles, labels, loc="outside lower center", ncols=min(len(labels), 4))


def _draw(axes: Axes, plot: Plot, levels: Sequence[str], changes: Mapping[str, Interval]) -> None:
    axes.axhline(0, color=GREY, linewidth=0.5)
    for row, dashes in zip(levels, cycle(("--", "-."))):
        if row in changes:
            axes.axhline(changes[row].value, color=GREY, linewidth=0.9, linestyle=dashes, label=row)
    ticks = sorted({x for line in plot.lines.values() for x in line.values()})
    axes.set(xlabel=plot.axis, xticks=ticks)
    axes.xaxis.set_major_formatter("{x:g}")
    for index, ((name, line), (colour, marker)) in enumerate(zip(plot.lines.items(), cycle(_LOOKS))):
        points = [(x, one.value, one.low, one.high) for row, x in line.items() if (one := changes.get(row))]
        x, value, low, high = np.array(points, dtype=float).reshape(-1, 4).T
        x += _NUDGE * np.ptp(ticks) * (index - (len(plot.lines) - 1) / 2)
        bars = np.array([value - low, high - value])
        axes.errorbar(x, value, bars, color=colour, marker=marker, markersize=3, elinewidth=0.6, label=name)
