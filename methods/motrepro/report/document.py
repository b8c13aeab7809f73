"""What a table says, as paragraphs and grids that no output format has shaped yet."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from motrepro.report.cells import COUNTS, Cell
from motrepro.report.definition import METRICS, Panel, TableDefinition
from motrepro.scoring.intervals import Interval

Cells = Mapping[tuple[str, str], Cell]
ABSENT = "–"


@dataclass(frozen=True)
class Grid:
    title: str
    header: list[str]
    rows: list[list[str]]


@dataclass(frozen=True)
class Document:
    title: str
    introduction: list[str]
    grids: list[Grid]
    lists: dict[str, list[str]]


def document(table: TableDefinition, cells: Cells, study: Mapping[str, Any]) -> Document:
    deviations = list(study["deviations"])
    if study["overrides"]:
        deviations.append(f"Settings changed for this run: {study['overrides']}")
    lists = {"Notes": list(table.notes), "Deviations from the paper": deviations}
    return Document(
        f"{table.title} (study: {study['name']})",
        [f"Data: {study['data']}", f"Model: {study['model']}", _method(study), *_ordering(table, cells)],
        [grid for panel in table.panels for grid in (_values(table, panel, cells), _differences(table, panel, cells))],
        {title: items for title, items in lists.items() if items},
    )


def _method(study: Mapping[str, Any]) -> str:
    seeds, folds, videos = (study[key] for key in ("seeds", "folds", "videos"))
    sources = " and ".join(name for name, count in (("videos", videos), ("seeds", seeds)) if count > 1)
    spread = f"Brackets hold 95 % intervals over {sources}" if sources else "One video and one seed give no interval"
    return (
        f"Means over {seeds} seed{'s' * (seeds > 1)} and {folds} fold{'s' * (folds > 1)}; rates are in percent. "
        f"{spread}. A star marks a difference whose interval excludes zero, uncorrected for the number of comparisons."
    )


def _ordering(table: TableDefinition, cells: Cells) -> list[str]:
    """Says whether the steps in HOTA between the paper's rows appear here."""
    outcomes: dict[int, list[str]] = {1: [], -1: [], 0: []}
    for above, row in pairwise(table.published):
        cell, other = cells.get((row, "HOTA")), cells.get((above, "HOTA"))
        if cell and other and cell.difference and cell.paper and other.paper and table.compared_with(row) == above:
            published_sign = (cell.paper > other.paper) - (cell.paper < other.paper)
            outcomes[cell.difference.sign * published_sign].append(f"{above} to {row}")
    if not (steps := sum(map(len, outcomes.values()))):
        return []
    verdict = "appears" if len(outcomes[1]) == steps else "is not shown"
    names = {1: "In the paper's direction", -1: "In the opposite direction", 0: "Inconclusive"}
    details = " ".join(f"{names[sign]}: {'; '.join(found)}." for sign, found in outcomes.items() if found)
    return [f"The paper's ordering by HOTA {verdict} here. {details}"]


def _values(table: TableDefinition, panel: Panel, cells: Cells) -> Grid:
    published = [metric for metric in panel.metrics if any(metric in values for values in table.published.values())]
    header = ["row", *_headings(panel)]
    rows = [[row, *(_text(cells[row, metric].measured, metric) for metric in panel.metrics)] for row in table.rows]
    if published:
        header.append(f"paper: {' / '.join(published)}")
        for line, row in zip(rows, table.rows, strict=True):
            values = [_published(cells[row, metric].paper, metric) for metric in published]
            line.append(" / ".join(values) if row in table.published else ABSENT)
    return Grid(panel.title, header, rows)


def _differences(table: TableDefinition, panel: Panel, cells: Cells) -> Grid:
    rows = [
        [row, other, *(_text(cells[row, metric].difference, metric, signed=True) for metric in panel.metrics)]
        for row in table.rows
        if (other := table.compared_with(row))
    ]
    return Grid(f"{panel.title}: paired differences", ["row", "minus", *_headings(panel)], rows)


def _headings(panel: Panel) -> list[str]:
    return [METRICS[metric][1] for metric in panel.metrics]


def _published(value: float | None, metric: str) -> str:
    return ABSENT if value is None else f"{value:.{0 if metric in COUNTS else 2}f}"


def _text(interval: Interval | None, metric: str, signed: bool = False) -> str:
    if interval is None:
        return ABSENT
    form = f"{'+' if signed else ''}z.{1 if metric in COUNTS else 2}f"
    ends = "" if interval.low is None else f" [{interval.low:{form}}, {interval.high:{form}}]"
    return f"{interval.value:{form}}{ends}{'*' if signed and interval.sign else ''}"
