"""Pair a user's tracks with their ground truth, video by video, and check that both are of the same frames."""

import logging
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from motrepro.data.benchmarks import MULTI_CLASS, class_number, scored_classes
from motrepro.data.boxes import Boxes
from motrepro.data.coverage import covered, inside, lone_half, span
from motrepro.data.given import given_videos, results_for
from motrepro.data.labels import read_results, read_truth, video_length
from motrepro.data.mot import Source, read_ground_truth, read_tracks
from motrepro.data.splits import SPLITS, split_frames
from motrepro.data.video import Video
from motrepro.errors import InputError, unknown
from motrepro.progress import progress
from motrepro.scoring.metrics import CLASS_MEANS
from motrepro.scoring.rules import check_scorable

logger = logging.getLogger(__name__)
_IF_A_HALF = {
    "half-val": "If it is for the validation half, add --split half-val.",
    "half-train": "If it counts the validation half from 1, add --split half-val --renumbered; "
    "if it is for the first half, add --split half-train.",
}


@dataclass(frozen=True)
class Pair:
    video: Video
    truth: Boxes
    tracks: Boxes  # in the video's own frame numbers
    sources: tuple[Source, Source]  # of the two
    skipped: int  # frames before the one that renumbered tracks call 1

    @property
    def classes(self) -> tuple[str, ...]:
        return scored_classes(self.video.benchmark)


def pairs(gt: Source, tracks: Source, split: str | None, renumbered: bool, benchmark: str | None) -> Iterator[Pair]:
    if split is not None and split not in SPLITS:
        raise unknown("split", split, SPLITS)
    if renumbered and split != "half-val":
        raise InputError("--renumbered reads results for the validation half. Add --split half-val.")
    videos, present = _paired(gt, tracks, benchmark), set()
    for video, labels, result in progress(videos, "scoring, video"):
        pair = _in_split(Pair(*_read(video, labels, result), (labels, result), 0), split, renumbered)
        present |= set(pair.truth.scored().classes.tolist())
        yield pair
    _check_classes_occur(gt, scored_classes(videos[0][0].benchmark), present)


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


def _in_split(pair: Pair, split: str | None, renumbered: bool) -> Pair:
    """The boxes to score, once it is clear that the tracks are for the split's frames."""
    video, truth, tracks, result = pair.video, pair.truth, pair.tracks, pair.sources[1]
    source = os.fspath(result) if isinstance(result, str | os.PathLike) else "tracks"
    length = video.length or int(truth.frames[-1])
    if not len(tracks):
        logger.warning("note: %s is empty, so every object counts as missed.", source)
    elif tracks.frames[-1] > length:
        logger.warning(
            "note: %s goes on after the ground truth ends at frame %d; those boxes are false.", source, length
        )

    if split is None and (half := lone_half(Path(source), video, tracks, truth, length)):
        raise InputError(
            f"{source} covers only {span(covered(tracks))} of {length}. {_IF_A_HALF[half]} "
            "To count the rest as missed, add --split all."
        )
    if split not in ("half-train", "half-val"):
        return pair
    frames = split_frames(split, length)
    if len(tracks):
        _check_covers_half(source, tracks, frames, split, renumbered)
    truth, skipped = truth.within(frames), (frames.start - 1) * renumbered
    if video.benchmark not in MULTI_CLASS and not truth.is_scored().any():
        raise InputError(f"{video.name}: the ground truth has nothing to score in {span(frames)}. Drop --split.")
    return replace(pair, truth=truth, tracks=replace(tracks, frames=tracks.frames + skipped), skipped=skipped)


def _check_covers_half(source: str, tracks: Boxes, frames: range, split: str, renumbered: bool) -> None:
    found = covered(tracks)
    expected = range(1, len(frames) + 1) if renumbered else frames
    if inside(found, expected):
        return
    if renumbered and inside(found, frames):
        advice = "It has the video's own frame numbers: drop --renumbered."
    elif split == "half-val" and found[-1] <= len(frames):
        advice = "It seems to count that half from 1: add --renumbered."
    else:
        advice = "Drop --split to score the whole video, or track that half alone."
    raise InputError(f"{source} covers {span(found)}, but {split} is {span(expected)}. {advice}")
