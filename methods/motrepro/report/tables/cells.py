"""A table's cells: values, paired differences and their intervals, beside the published values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from motrepro.report.measures import estimated
from motrepro.report.tables.definition import METRICS, TableDefinition
from motrepro.scoring.intervals import Estimate, Interval


@dataclass(frozen=True)
class Cell:
    measured: Interval | None  # None where the row has no such measure
    differences: dict[str, Interval]  # from each row that it is compared with
    paper: float | None


Cells = Mapping[tuple[str, str], Cell]  # by row and metric
Estimates = Mapping[str, Mapping[str, Estimate]]  # likewise


def row_estimates(table: TableDefinition, runs: Sequence[Mapping[str, Any]]) -> Estimates:
    return {row: estimated(run for run in runs if run["row"] == row) for row in table.rows}


def cells(table: TableDefinition, found: Estimates) -> Cells:
    def cell(row: str, metric: str) -> Cell:
        paper = table.published.get(row, {}).get(metric)
        if (own := found[row].get(metric)) is None:
            return Cell(None, {}, paper)
        others = [other for other in table.compared_with(row) if metric in found[other]]
        differences = {other: (own - found[other][metric]).interval() for other in others}
        return Cell(own.interval().clipped(METRICS[metric].least, METRICS[metric].most), differences, paper)

    return {(row, metric): cell(row, metric) for row in table.rows for metric in table.metrics_of(row)}
