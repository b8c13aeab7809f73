"""Score a user's tracks against ground truth: two files, two folders or two arrays."""

from collections.abc import Iterable, Mapping
from typing import Any

from motrepro.data.mot import Source
from motrepro.scoring.given import Pair, pairs
from motrepro.scoring.metrics import Tally, pooled, pooled_classes, tally_classes


def score(
    gt: Source,
    tracks: Source,
    *,
    split: str | None = None,
    renumbered: bool = False,
    benchmark: str | None = None,
    explain: bool = False,
) -> dict[str, Any]:
    """HOTA, DetA, AssA, MOTA and IDF1 in percent, and IDS, FP and FN: overall, and under "classes" and "sequences".

    Where several classes are scored, mHOTA, mMOTA and mIDF1 are their means. Arrays have the columns of MOTChallenge's
    files: frame, id, x, y, w, h and so on. With no `split` the whole video is scored, but tracks that cover only one
    half of it are refused; "all" scores those too. `renumbered` says that the tracks count the split's frames from 1.
    `benchmark` overrides what the videos' names and folders say. `explain` adds "motmetrics" and "switches".

    >>> truth = [[1, 1, 0, 0, 10, 20], [2, 1, 0, 0, 10, 20]]
    >>> score(truth, truth[:1])["MOTA"]
    50.0
    """
    videos: Iterable[Pair] = pairs(gt, tracks, split, renumbered, benchmark)
    videos = list(videos) if explain else videos  # otherwise one is in memory at a time
    tallies = {pair.video.name: tallied(pair) for pair in videos}
    scores = {
        **overall(tallies.values()),
        "classes": {name: pooled(one[name] for one in tallies.values()) for name in next(iter(tallies.values()))},
        "sequences": {video: pooled(classes.values()) for video, classes in tallies.items()},
    }
    if explain:
        from motrepro.scoring.explain import explanation  # imports pandas

        scores |= explanation(videos, scores)
    return scores


def tallied(pair: Pair) -> dict[str, Tally]:
    return tally_classes(pair.truth, pair.tracks, pair.video.benchmark, pair.classes)


def overall(videos: Iterable[Mapping[str, Tally]]) -> dict[str, float]:
    videos = list(videos)
    return pooled_classes(videos) if len(videos[0]) > 1 else pooled(one for video in videos for one in video.values())
