"""What a table says, as paragraphs and grids that no output format has shaped yet."""

from collections.abc import Container, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

from motrepro.report.metrics import METRICS
from motrepro.report.tables.cells import OTHER_DETECTIONS, Cells
from motrepro.report.tables.definition import Panel, TableDefinition
from motrepro.scoring.intervals import Interval, holm

ABSENT, _MARK = "–", "†"
_MARKED = (
    f"{_MARK} This row had other detections than the table's own rows, or does not say which. Its differences from "
    "them may come from the detector."
)


@dataclass(frozen=True)
class Grid:
    title: str
    header: list[str]
    rows: list[list[str]]
    remark: str = ""


@dataclass(frozen=True)
class Document:
    title: str
    introduction: list[str]
    grids: list[Grid]
    lists: dict[str, list[str]]


def document(
    table: TableDefinition, cells: Cells, study: Mapping[str, Any], submitted: Mapping[str, str] = MappingProxyType({})
) -> Document:
    """`submitted` has a notice for each row that a server scores."""
    deviations, others = list(study["deviations"]), study.get("other_splits", {})
    if study["overrides"]:
        deviations.append(f"Settings changed for this run: {study['overrides']}")
    lists = {"Notes": list(table.notes), "Deviations from the paper": deviations}
    panels = [panel for panel in table.panels if others.get(panel.split, True)]
    grids = [
        grid
        for panel in panels
        for grid in (_values(table, panel, cells, submitted), _differences(table, panel, cells))
    ]
    further = [
        f"{panel.title}: {extent['data'] if (extent := others[panel.split]) else 'not in this study.'}"
        for panel in table.panels
        if panel.split in others
    ]
    return Document(
        f"{table.title} (study: {study['name']})",
        [
            f"Data: {study['data']}",
            f"Model: {study['model']}",
            _method(study),
            *_ordering(table, cells),
            *[_MARKED] * any(metric == OTHER_DETECTIONS for _, metric in cells),
            *further,
            *submitted.values(),
        ],
        [grid for grid in grids if grid.rows],
        {title: items for title, items in lists.items() if items},
    )


def spread_text(study: Mapping[str, Any]) -> str:
    sources = " and ".join(name for name in ("videos", "seeds") if study[name] > 1)
    return f"Brackets hold 95 % intervals over {sources}" if sources else "One video and one seed give no interval"


def interval_text(interval: Interval | None, form: str) -> str:
    if interval is None:
        return ABSENT
    ends = "" if interval.low is None else f" [{interval.low:{form}}, {interval.high:{form}}]"
    return f"{interval.value:{form}}{ends}"


def _method(study: Mapping[str, Any]) -> str:
    seeds, folds = study["seeds"], study["folds"]
    return (
        f"Means over {seeds} seed{'s' * (seeds > 1)} and {folds} fold{'s' * (folds > 1)}; rates are in percent. "
        f"{spread_text(study)}. A star marks a difference whose interval excludes zero, uncorrected for the number of "
        "comparisons."
    )


def _shown(row: str, cells: Cells) -> str:
    return f"{row} {_MARK}" if (row, OTHER_DETECTIONS) in cells else row


def _ordering(table: TableDefinition, cells: Cells) -> list[str]:
    """Says whether the steps between the paper's rows appear here: in HOTA, or in IDF1 where it gives no HOTA."""
    metric = "HOTA" if any("HOTA" in values for values in table.published.values()) else "IDF1"
    steps = [
        (f"{other} to {row}", difference, 1 if published > 0 else -1)
        for row in table.published
        if (row, metric) in cells and table.split_of(row) == table.split
        for other, difference in cells[row, metric].differences.items()
        if (published := _published_difference(cells, row, other, metric))
    ]
    if not steps:
        return []
    outcomes: dict[int, list[str]] = {1: [], -1: [], 0: []}
    for (name, _, direction), sign in zip(steps, holm([difference for _, difference, _ in steps]), strict=True):
        outcomes[sign * direction].append(name)
    verdict = "appears" if len(outcomes[1]) == len(steps) else "is not shown"
    names = {1: "In the paper's direction", -1: "In the opposite direction", 0: "Inconclusive"}
    details = " ".join(f"{names[sign]}: {'; '.join(found)}." for sign, found in outcomes.items() if found)
    return [f"With Holm's correction, the paper's ordering by {metric} {verdict} here. {details}"]


def _values(table: TableDefinition, panel: Panel, cells: Cells, submitted: Container[str]) -> Grid:
    published = _published_metrics(table, panel)
    rows = [
        [
            _shown(row, cells),
            *_measured(panel, row, cells),
            *_published({metric: cells[row, metric].paper for metric in published}, ""),
        ]
        for row in table.rows_of(panel)
        if row in submitted or any(cells[row, metric].measured for metric in panel.metrics)
    ]
    return Grid(panel.title, ["row", *_headings(table, panel)], rows)


def _measured(panel: Panel, row: str, cells: Cells) -> list[str]:
    texts = [_text(cells[row, metric].measured, metric) for metric in panel.metrics]
    return ["awaiting the server", *texts[1:]] if set(texts) == {ABSENT} else texts


def _differences(table: TableDefinition, panel: Panel, cells: Cells) -> Grid:
    published = _published_metrics(table, panel)
    rows = [
        [
            _shown(row, cells),
            _shown(other, cells),
            *(_text(cells[row, metric].differences.get(other), metric, signed=True) for metric in panel.metrics),
            *_published({metric: _published_difference(cells, row, other, metric) for metric in published}, "+"),
        ]
        for row in table.rows_of(panel)
        for other in table.compared_with(row)
        if any(other in cells[row, metric].differences for metric in panel.metrics)
    ]
    return Grid(f"{panel.title}: paired differences", ["row", "minus", *_headings(table, panel)], rows)


def _headings(table: TableDefinition, panel: Panel) -> list[str]:
    published = " / ".join(METRICS[metric].heading for metric in _published_metrics(table, panel))
    return [METRICS[metric].heading for metric in panel.metrics] + [f"paper: {published}"] * bool(published)


def _published_metrics(table: TableDefinition, panel: Panel) -> list[str]:
    published = {metric for row in table.rows_of(panel) for metric in table.published.get(row, ())}
    return [metric for metric in panel.metrics if metric in published]


def _published_difference(cells: Cells, row: str, other: str, metric: str) -> float | None:
    own, others = cells[row, metric].paper, cells[other, metric].paper
    return None if own is None or others is None else own - others


def _published(values: Mapping[str, float | None], sign: str) -> list[str]:
    """The paper's column, or none if the panel has no published metric."""
    texts = [ABSENT if v is None else f"{v:{sign}z.{0 if METRICS[m].is_count else 2}f}" for m, v in values.items()]
    return [ABSENT if set(texts) == {ABSENT} else " / ".join(texts)] if values else []


def _text(interval: Interval | None, metric: str, signed: bool = False) -> str:
    form = f"{'+' if signed else ''}z.{1 if METRICS[metric].is_count else 2}f"
    return interval_text(interval, form) + ("*" if signed and interval and interval.sign else "")
