"""What differs between two runs of one target."""

import math
from collections.abc import Container, Iterator
from typing import Any, NamedTuple

import numpy as np

from motrepro.report.metrics import METRICS, SPEEDS
from motrepro.report.results import Results

_TRACKING = ("tracking", "tracking by class", "low frame rate", "low frame rate by class")
_ROUNDING = 1e-9
# Other processors round otherwise, and training amplifies that until a run is at worst as good as another seed's.
_STANDARD_ERRORS = 4
_LEAST_POINTS, _LEAST_SHARE_OF_A_COUNT = 0.05, 0.005  # a few matches that fall the other way


class Value(NamedTuple):
    row: str
    metric: str
    reference: float
    found: float  # NaN where the run lacks it
    allowed: float

    @property
    def moved(self) -> bool:
        return not abs(self.found - self.reference) <= self.allowed + _ROUNDING


def values(found: Results, reference: Results, exact: Container[str]) -> Iterator[Value]:
    """Every number of the reference but its speeds, beside the run's. `exact` are the rows with fixed inputs."""
    for row, estimates in reference.estimates.items():
        for metric, estimate in estimates.items():
            if metric not in SPEEDS and (not reference.table or metric in reference.table.metrics_of(row)):
                is_exact = row in exact and METRICS[metric].stage == "score"
                own = found.estimates.get(row, {}).get(metric)
                allowed = 0 if is_exact else _tolerance(reference, row, metric)
                yield Value(row, metric, estimate.value, own.value if own else math.nan, allowed)


def changed_videos(found: Results, reference: Results, row: str) -> list[str]:
    """Where any of the row's counts differs: changes can cancel in a mean."""
    own, others = (
        {
            (run["video"], run["measure"], run["seed"], run["fold"]): run["counts"]
            for run in results.runs
            if run["row"] == row and run["measure"] in _TRACKING
        }
        for results in (found, reference)
    )
    return sorted({f"{key[0]} ({key[1]})" for key, counts in others.items() if not _equal(counts, own.get(key, {}))})


def changed_inputs(found: Results, reference: Results) -> list[str]:
    own, others = (
        {(name, content) for record in results.records for name, content in record["inputs"].items()}
        for results in (found, reference)
    )
    return sorted({name for name, _ in others - own})


def _tolerance(reference: Results, row: str, metric: str) -> float:
    """From the row's spread over seeds, or that of all rows if it is larger: three seeds can agree by chance."""
    seeds = {name: own[metric].by_seed for name, own in reference.estimates.items() if metric in own}
    variances = {name: float(own.var(ddof=1)) for name, own in seeds.items() if len(own) > 1}
    variance = max(variances.get(row, 0), sum(variances.values()) / max(len(variances), 1))
    is_count = metric in METRICS and METRICS[metric].is_count
    least = 1 + _LEAST_SHARE_OF_A_COUNT * seeds[row].mean() if is_count else _LEAST_POINTS
    return float(least + _STANDARD_ERRORS * math.sqrt(2 * variance / max(map(len, seeds.values()))))


def _equal(first: Any, second: Any) -> bool:
    """A tally may leave its zeros out."""
    if isinstance(first, dict) or isinstance(second, dict):
        first, second = first or {}, second or {}
        return all(_equal(first.get(name, 0), second.get(name, 0)) for name in first.keys() | second.keys())
    return bool(np.allclose(first, second, rtol=_ROUNDING, atol=0))
