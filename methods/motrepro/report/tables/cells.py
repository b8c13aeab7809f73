"""A table's cells: values, paired differences and their intervals, beside the published values."""

from collections.abc import Mapping
from dataclasses import dataclass

from motrepro.report.measures import Estimates
from motrepro.report.metrics import METRICS
from motrepro.report.tables.definition import TableDefinition
from motrepro.scoring.intervals import Interval

OTHER_DETECTIONS = "other_detections"  # a metric that only the rows have which it marks


@dataclass(frozen=True)
class Cell:
    measured: Interval | None  # None where the row has no such measure
    differences: dict[str, Interval]  # from each row that it is compared with
    paper: float | None


Cells = Mapping[tuple[str, str], Cell]  # by row and metric


def cells(table: TableDefinition, found: Estimates) -> Cells:
    def cell(row: str, metric: str) -> Cell:
        paper = table.published.get(row, {}).get(metric)
        if (own := found[row].get(metric)) is None:
            return Cell(None, {}, paper)
        others = [other for other in table.compared_with(row) if metric in found[other]]
        differences = {other: (own - found[other][metric]).interval() for other in others}
        return Cell(own.interval().clipped(METRICS[metric].least, METRICS[metric].most), differences, paper)

    marks = {
        (row, OTHER_DETECTIONS): Cell(Interval(1, None, None), {}, None)
        for row in table.rows
        if OTHER_DETECTIONS in found[row]
    }
    return {(row, metric): cell(row, metric) for row in table.rows for metric in table.metrics_of(row)} | marks
