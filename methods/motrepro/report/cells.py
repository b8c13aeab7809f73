"""From per-run counts to a table's cells: values, paired differences and their intervals."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from motrepro.report.definition import METRICS, TableDefinition
from motrepro.scoring.intervals import Estimate, Interval, estimates
from motrepro.scoring.metrics import pooled

COUNTS = ("IDS", "FP", "FN")


@dataclass(frozen=True)
class Cell:
    measured: Interval | None  # None where the row has no such measure
    difference: Interval | None
    paper: float | None


def cells(table: TableDefinition, runs: Iterable[Mapping[str, Any]]) -> dict[tuple[str, str], Cell]:
    """The cell of each row and metric."""
    grouped: dict[tuple[str, str], dict[int, dict[int, dict[str, Any]]]] = defaultdict(dict)
    for run in runs:
        folds = grouped[run["row"], run["measure"]].setdefault(run["seed"], {})
        folds.setdefault(run["fold"], {})[run["video"]] = run["counts"]
    found: dict[tuple[str | None, str], Estimate] = {
        (row, metric): estimate
        for (row, measure), seeds in grouped.items()
        for metric, estimate in estimates([list(folds.values()) for folds in seeds.values()], _POOLS[measure]).items()
        if metric in METRICS and not math.isnan(estimate.by_seed.sum())
    }

    def cell(row: str, metric: str) -> Cell:
        own, other = found.get((row, metric)), found.get((table.compared_with(row), metric))
        return Cell(
            own.interval().clipped(*_possible_range(metric)) if own else None,
            (own - other).interval() if own and other else None,
            table.published.get(row, {}).get(metric),
        )

    return {(row, metric): cell(row, metric) for row in table.rows for metric in table.metrics}


def _possible_range(metric: str) -> tuple[float, float]:
    return -math.inf if metric == "MOTA" else 0, math.inf if metric in COUNTS else 100


def _percent(part: int, whole: int) -> float:
    return 100 * part / whole if whole else math.nan


def _retrieval(videos: list[Any]) -> dict[str, float]:
    return {"rank1": _percent(sum(video["hits"] for video in videos), sum(video["queries"] for video in videos))}


def _links(videos: list[Any]) -> dict[str, float]:
    made, wrong, true = (sum(video[key] for video in videos) for key in ("made", "wrong", "true"))
    return {"wrong_links": _percent(wrong, made), "true_links": _percent(made - wrong, true)}


_POOLS: dict[str, Callable[[list[Any]], Mapping[str, float]]] = {
    "tracking": pooled,
    "low frame rate": lambda videos: {"HOTA_low_fps": pooled(videos)["HOTA"]},
    "retrieval": _retrieval,
    "links": _links,
}
