"""How the counts that jobs take on each video become a row's metrics."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from motrepro.scoring.intervals import Estimate, estimates
from motrepro.scoring.metrics import COUNTS, pooled, pooled_classes
from motrepro.scoring.separation import pooled_separation

Estimates = Mapping[str, Mapping[str, Estimate]]  # by row and metric


def row_estimates(rows: Iterable[str], runs: Sequence[Mapping[str, Any]]) -> Estimates:
    return {row: estimated(run for run in runs if run["row"] == row) for row in rows}


def estimated(runs: Iterable[Mapping[str, Any]]) -> dict[str, Estimate]:
    """Every metric that one row's per-run counts give."""
    grouped: dict[str, dict[int, dict[int, dict[str, Any]]]] = defaultdict(dict)
    for run in runs:
        folds = grouped[run["measure"]].setdefault(run["seed"], {})
        # Wrong associations are too rare to judge a fold alone, so their folds are pooled, with each video once.
        folds.setdefault(1 if run["measure"] == "associations" else run["fold"], {})[run["video"]] = run["counts"]
    return {
        metric: estimate
        for measure, seeds in grouped.items()
        for metric, estimate in estimates([[*one.values()] for one in seeds.values()], _POOLS[measure], COUNTS).items()
        if not math.isnan(estimate.by_seed.sum())
    }


def _ratio(videos: list[Any], part: str, whole: str, scale: float = 100) -> float:
    total = sum(video[whole] for video in videos)
    return scale * sum(video[part] for video in videos) / total if total else math.nan


def _tracking(videos: list[Any]) -> dict[str, float]:
    """With the points of MOTA that each kind of error costs: MOTA is 100 plus the three."""
    scores = pooled(videos)
    objects = max(sum(video.get("CLR_TP", 0) for video in videos) + scores["FN"], 1)
    return scores | {f"MOTA_{cause}": -100 * scores[cause] / objects for cause in COUNTS}


def _numbers(videos: list[Any]) -> dict[str, float]:
    """Of a measure that is taken once for all videos. Lists beside its numbers are kept only for the record."""
    return {name: value for name, value in videos[0].items() if isinstance(value, int | float)}


def _links(videos: list[Any]) -> dict[str, float]:
    right = _ratio(videos, "made", "true") - _ratio(videos, "wrong", "true")
    return {"wrong_links": _ratio(videos, "wrong", "made"), "true_links": right}


def _associations(videos: list[Any]) -> dict[str, float]:
    delta, energy = (pooled_separation(video[metric] for video in videos).auroc() for metric in ("delta", "energy"))
    return {"AUROC_delta": 100 * delta, "AUROC_energy": 100 * energy, "AUROC_difference": 100 * (delta - energy)}


_POOLS: dict[str, Callable[[list[Any]], Mapping[str, float]]] = {
    "tracking": _tracking,
    "tracking by class": pooled_classes,
    "server": _numbers,
    "labels": _numbers,
    "policy": _numbers,
    "detections": _numbers,
    "low frame rate": lambda videos: {"HOTA_low_fps": pooled(videos)["HOTA"]},
    "low frame rate by class": lambda videos: {"HOTA_low_fps": pooled_classes(videos)["HOTA"]},
    "retrieval": lambda videos: {"rank1": _ratio(videos, "hits", "queries")},
    "links": _links,
    "associations": _associations,
    "speed": lambda videos: {"FPS": _ratio(videos, "frames", "seconds", 1)},
    "tracking speed": lambda videos: {"tracking_FPS": _ratio(videos, "frames", "seconds", 1)},
    "warp": lambda videos: {f"cosine_{view}": _ratio(videos, view, "objects") for view in ("warped", "unwarped")},
}
