"""Score a user's tracks against ground truth: two files, two folders or two arrays."""

import logging
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from motrepro.data.boxes import Boxes
from motrepro.data.mot import Source, read_ground_truth, read_tracks
from motrepro.data.splits import SPLITS, split_frames
from motrepro.data.video import BENCHMARKS, Video, files_for, find_videos, video_of_file
from motrepro.errors import InputError, unknown
from motrepro.scoring.metrics import Tally, pooled, tally

logger = logging.getLogger(__name__)

# In a shorter video, tracks may well fall in one half by chance.
_SHORTEST_SPLIT_VIDEO = 20


def score(
    gt: Source, tracks: Source, *, split: str | None = None, renumbered: bool = False, benchmark: str | None = None
) -> dict[str, Any]:
    """HOTA, DetA, AssA, MOTA and IDF1 in percent, and IDS, FP and FN: overall, and under "classes" and "sequences".

    Arrays have the columns of the files: frame, id, x, y, w, h and so on. With no `split` the whole video is scored,
    but tracks that cover only one half of it are refused; "all" scores those too. `renumbered` says that the tracks
    count the split's frames from 1. `benchmark` overrides what the videos' names say.

    >>> truth = [[1, 1, 0, 0, 10, 20], [2, 1, 0, 0, 10, 20]]
    >>> score(truth, truth[:1])["MOTA"]
    50.0
    """
    if split is not None and split not in SPLITS:
        raise unknown("split", split, SPLITS)
    if benchmark is not None and benchmark not in BENCHMARKS:
        raise unknown("benchmark", benchmark, BENCHMARKS)
    if renumbered and split != "half-val":
        raise InputError("--renumbered reads results for the validation half. Add --split half-val.")
    tallies = {
        video.name: _tally(replace(video, benchmark=benchmark or video.benchmark), truth, result, split, renumbered)
        for video, truth, result in _paired(gt, tracks)
    }
    overall = pooled(tallies.values())
    sequences = {name: pooled([one]) for name, one in tallies.items()}
    return {**overall, "classes": {"pedestrian": overall}, "sequences": sequences}


def _paired(gt: Source, tracks: Source) -> list[tuple[Video, Source, Source]]:
    """Each video with its ground truth and its tracks."""
    if not isinstance(gt, str | os.PathLike):
        return [(Video("video"), gt, tracks)]
    root = Path(gt)
    tracks_folder = Path(tracks) if isinstance(tracks, str | os.PathLike) and Path(tracks).is_dir() else None
    if not root.is_dir():
        truths = {video_of_file(root): root}
    elif files := _loose_files(root):
        truths = {video_of_file(path): path for path in files}
    else:
        truths = {video: video.ground_truth_path for video in find_videos(root)}
    if tracks_folder:
        return [(video, truths[video], path) for video, path in files_for(truths, tracks_folder, ".txt")]
    if len(truths) != 1:
        raise InputError(f"{root} holds {len(truths)} videos, so the tracks must be a folder with NAME.txt for each.")
    return [(video, truth, tracks) for video, truth in truths.items()]


def _loose_files(root: Path) -> list[Path]:
    """Ground truth kept as NAME.txt. Beside videos' folders, a text file is only a read-me."""
    files = [path for path in sorted(root.glob("[!.]*.txt")) if path.name != "labels.txt"]
    return files if files and not any(root.glob("**/gt/gt.txt")) else []


def _tally(video: Video, gt: Source, result: Source, split: str | None, renumbered: bool) -> Tally:
    truth, tracks = read_ground_truth(gt, video), read_tracks(result, video)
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
        if not truth.is_scored().any():
            raise InputError(f"{video.name}: the ground truth has nothing to score in {_span(frames)}. Drop --split.")
        if renumbered:
            tracks = replace(tracks, frames=tracks.frames + frames.start - 1)
    elif split is None and len(tracks) and length >= _SHORTEST_SPLIT_VIDEO:
        _check_covers_whole(source, tracks, truth.scored(), length)
    return tally(truth, tracks, video.benchmark)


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
