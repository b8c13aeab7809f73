"""Score a user's tracks against ground truth: two files, two folders or two arrays."""

import logging
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from motrepro.data.bdd100k import lists_every_frame
from motrepro.data.benchmarks import MULTI_CLASS, class_number, scored_classes
from motrepro.data.boxes import Boxes
from motrepro.data.given import given_videos, results_for
from motrepro.data.labels import read_results, read_truth, video_length
from motrepro.data.mot import Source, read_ground_truth, read_tracks
from motrepro.data.splits import SPLITS, split_frames
from motrepro.data.video import Video
from motrepro.errors import InputError, unknown
from motrepro.progress import progress
from motrepro.scoring.metrics import CLASS_MEANS, pooled, pooled_classes, tally_classes
from motrepro.scoring.rules import check_scorable

logger = logging.getLogger(__name__)

# In a shorter video, tracks may well fall in one half by chance.
_SHORTEST_SPLIT_VIDEO = 20


def score(
    gt: Source, tracks: Source, *, split: str | None = None, renumbered: bool = False, benchmark: str | None = None
) -> dict[str, Any]:
    """HOTA, DetA, AssA, MOTA and IDF1 in percent, and IDS, FP and FN: overall, and under "classes" and "sequences".

    Where several classes are scored, mHOTA, mMOTA and mIDF1 are their means. Arrays have the columns of MOTChallenge's
    files: frame, id, x, y, w, h and so on. With no `split` the whole video is scored, but tracks that cover only one
    half of it are refused; "all" scores those too. `renumbered` says that the tracks count the split's frames from 1.
    `benchmark` overrides what the videos' names and folders say.

    >>> truth = [[1, 1, 0, 0, 10, 20], [2, 1, 0, 0, 10, 20]]
    >>> score(truth, truth[:1])["MOTA"]
    50.0
    """
    if split is not None and split not in SPLITS:
        raise unknown("split", split, SPLITS)
    if renumbered and split != "half-val":
        raise InputError("--renumbered reads results for the validation half. Add --split half-val.")
    videos = _paired(gt, tracks, benchmark)
    names = scored_classes(videos[0][0].benchmark)
    tallies, present = {}, set()
    for video, labels, result in progress(videos, "scoring, video"):
        truth, tracked = _in_split(*_read(video, labels, result), result, split, renumbered)
        tallies[video.name] = tally_classes(truth, tracked, video.benchmark, names)
        present |= set(truth.scored().classes.tolist())
    _check_classes_occur(gt, names, present)
    return {
        **(pooled_classes(tallies.values()) if len(names) > 1 else pooled(one[names[0]] for one in tallies.values())),
        "classes": {name: pooled(one[name] for one in tallies.values()) for name in names},
        "sequences": {video: pooled(classes.values()) for video, classes in tallies.items()},
    }


def _paired(gt: Source, tracks: Source, benchmark: str | None) -> list[tuple[Video, Source, Source]]:
    """Each video with its ground truth and its tracks."""
    truths: dict[Video, Source] = {Video("video", benchmark=benchmark): gt}
    if isinstance(gt, str | os.PathLike):
        truths = {video: file or video.ground_truth_path for video, file in given_videos(Path(gt), benchmark).items()}
    benchmark = next(iter(truths)).benchmark
    check_scorable(benchmark)
    if benchmark in MULTI_CLASS and not (isinstance(gt, str | os.PathLike) and isinstance(tracks, str | os.PathLike)):
        raise InputError(f"arrays hold MOTChallenge's columns, which lack what {benchmark}'s rules need. Give files.")
    if isinstance(tracks, str | os.PathLike):
        return [(video, truths[video], path) for video, path in results_for(list(truths), Path(tracks))]
    if len(truths) != 1:
        raise InputError(f"{gt!s} holds {len(truths)} videos, so the tracks must be a folder with NAME.txt for each.")
    return [(video, truth, tracks) for video, truth in truths.items()]


def _read(video: Video, gt: Source, result: Source) -> tuple[Video, Boxes, Boxes]:
    if video.benchmark not in MULTI_CLASS:
        return video, read_ground_truth(gt, video), read_tracks(result, video)
    truth = read_truth(video)
    video = replace(video, length=video_length(video))
    return video, truth, read_results(Path(str(result)), video)


def _check_classes_occur(gt: Source, names: tuple[str, ...], present: set[int]) -> None:
    absent = [name for name in names if class_number(name) not in present]
    if len(absent) == len(names):
        raise InputError(f"{gt!s} has nothing to score: no box that counts is one of {', '.join(names)}.")
    if absent:
        logger.warning(
            "note: the ground truth has no %s. As in TrackEval, such a class counts in %s: as 0, "
            "and in mMOTA as -100 for each false box.",
            ", ".join(absent),
            ", ".join(CLASS_MEANS),
        )


def _in_split(
    video: Video, truth: Boxes, tracks: Boxes, result: Source, split: str | None, renumbered: bool
) -> tuple[Boxes, Boxes]:
    """The boxes to score, once it is clear that the tracks are for the split's frames."""
    source = os.fspath(result) if isinstance(result, str | os.PathLike) else "tracks"
    length = video.length or int(truth.frames[-1])
    if not len(tracks):
        logger.warning("note: %s is empty, so every object counts as missed.", source)
    elif tracks.frames[-1] > length:
        logger.warning(
            "note: %s goes on after the ground truth ends at frame %d; those boxes are false.", source, length
        )

    if split in ("half-train", "half-val"):
        frames = split_frames(split, length)
        if len(tracks):
            _check_covers_half(source, tracks, frames, split, renumbered)
        truth = truth.within(frames)
        if video.benchmark not in MULTI_CLASS and not truth.is_scored().any():
            raise InputError(f"{video.name}: the ground truth has nothing to score in {_span(frames)}. Drop --split.")
        if renumbered:
            tracks = replace(tracks, frames=tracks.frames + frames.start - 1)
    elif split is None and len(tracks) and truth.is_scored().any() and length >= _SHORTEST_SPLIT_VIDEO:
        is_plainly_whole = video.benchmark == "BDD100K" and lists_every_frame(Path(source), video)
        if not is_plainly_whole:
            _check_covers_whole(source, tracks, truth.scored(), length)
    return truth, tracks


def _check_covers_half(source: str, tracks: Boxes, frames: range, split: str, renumbered: bool) -> None:
    covered = _covered(tracks)
    expected = range(1, len(frames) + 1) if renumbered else frames
    if _inside(covered, expected):
        return
    if renumbered and _inside(covered, frames):
        advice = "It has the video's own frame numbers: drop --renumbered."
    elif split == "half-val" and covered[-1] <= len(frames):
        advice = "It seems to count that half from 1: add --renumbered."
    else:
        advice = "Drop --split to score the whole video, or track that half alone."
    raise InputError(f"{source} covers {_span(covered)}, but {split} is {_span(expected)}. {advice}")


def _check_covers_whole(source: str, tracks: Boxes, truth: Boxes, length: int) -> None:
    covered, first, second = _covered(tracks), split_frames("half-train", length), split_frames("half-val", length)
    if _inside(covered, second) and not _inside(_covered(truth), second):
        advice = "If it is for the validation half, add --split half-val."
    elif _inside(covered, first) and not _inside(_covered(truth), first):
        advice = (
            "If it counts the validation half from 1, add --split half-val --renumbered; "
            "if it is for the first half, add --split half-train."
        )
    else:
        return
    raise InputError(
        f"{source} covers only {_span(covered)} of {length}. {advice} To count the rest as missed, add --split all."
    )


def _covered(boxes: Boxes) -> range:
    return range(boxes.frames[0], boxes.frames[-1] + 1)


def _inside(frames: range, others: range) -> bool:
    return others.start <= frames.start and frames.stop <= others.stop


def _span(frames: range) -> str:
    return f"frames {frames.start} to {frames.stop - 1}"
