"""A figure as its file in workflow/figures/ declares it."""

from typing import Literal, Self

from pydantic import model_validator

from motrepro.errors import unknown
from motrepro.report.stored import PROVENANCE, RUNS
from motrepro.report.tables.definition import TableDefinition
from motrepro.settings import Settings, Share


class Plot(Settings):
    """One column of a figure of curves."""

    axis: str
    lines: dict[str, dict[str, float]]  # each line's rows, with their places on the axis


class Curves(Settings):
    metrics: tuple[str, ...]
    plots: tuple[Plot, ...]  # side by side
    relative_to: str  # a row. Paired differences from it are drawn, as videos differ far more than rows
    levels: tuple[str, ...] = ()  # rows to draw as horizontal lines
    reach: Share | None = None  # report where each line first has this share of that row's first metric


class FigureDefinition(Settings):
    title: str
    caption: str
    kind: Literal["separation", "sampling", "uncertain", "tracks", "classes", "crops", "curves"]  # its module
    split: str = "folds"
    settings: dict[str, object] = {}  # overrides of the study's
    table: TableDefinition | None = None  # for curves: the rows behind them, which are written as a table too
    curves: Curves | None = None

    @property
    def module(self) -> str:
        return f"motrepro.report.figures.{self.kind}"

    @property
    def shows_frames(self) -> bool:
        return self.kind not in ("separation", "curves")

    @property
    def result_endings(self) -> tuple[str, ...]:
        """Those of its files under results/, where it has no table."""
        return (PROVENANCE,) if self.shows_frames else (".csv", RUNS, PROVENANCE)

    @model_validator(mode="after")
    def _check_curves(self) -> Self:
        if len({self.kind == "curves", self.table is not None, self.curves is not None}) > 1:
            raise ValueError("the kind curves, a table and curves go together")
        if self.table and self.curves:
            drawn = [row for plot in self.curves.plots for line in plot.lines.values() for row in line]
            for row in [*drawn, *self.curves.levels, self.curves.relative_to]:
                if row not in self.table.rows:
                    raise unknown("row", row, self.table.rows)
                for metric in set(self.curves.metrics) - set(self.table.metrics_of(row)):
                    raise unknown("metric", metric, self.table.metrics_of(row))
        return self
