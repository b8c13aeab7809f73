"""Ground truth, detections and tracks of any benchmark, each in the benchmark's own format."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Protocol

import numpy as np

from motrepro.data import bdd100k, kitti, mot, visdrone
from motrepro.data.benchmarks import IGNORE_REGION, scored_classes, true_scores
from motrepro.data.boxes import Boxes
from motrepro.data.checks import checked_boxes, checked_detections, with_checked_ids
from motrepro.data.table import Table, read_table
from motrepro.data.video import Video
from motrepro.errors import InputError

_CLASS = 7


class _Format(Protocol):
    """A multi-class benchmark's files. Tables start with frame (from 1), id, x, y, w, h, score, class."""

    def read_labels(self, path: Path, video: Video) -> Table:
        """The score is 0 for a box that is not fit to be scored."""

    def read_results(self, path: Path, video: Video) -> Table: ...

    def labelled_length(self, video: Video) -> int: ...

    def results_text(self, video: Video, tracks: Boxes, frames: range) -> str: ...


_FORMATS: dict[str | None, _Format] = {"BDD100K": bdd100k, "KITTI": kitti, "VisDrone": visdrone}


def read_truth(video: Video) -> Boxes:
    if video.benchmark not in _FORMATS:
        return mot.read_ground_truth(video.ground_truth_path, video)
    video = replace(video, length=video.length or _frame_count(video) or None)
    truth = _identified(_FORMATS[video.benchmark].read_labels(video.ground_truth_path, video), video)
    if not len(truth) and not _FORMATS[video.benchmark].labelled_length(video):
        raise InputError(f"{video.ground_truth_path} is empty, and should hold the ground truth. Unpack it again.")
    return replace(truth, scores=true_scores(truth.scores != 0, truth.classes, scored_classes(video.benchmark)))


def read_results(path: Path, video: Video) -> Boxes:
    """A tracker's tracks."""
    if video.benchmark not in _FORMATS:
        return mot.read_tracks(path, video)
    return _identified(_FORMATS[video.benchmark].read_results(path, video), video)


def read_found(path: Path, video: Video, score_range: tuple[float, float] | None = None) -> Boxes:
    """Detections, written as results are. Ids are ignored. Where labels serve as detections, regions score 0."""
    if video.benchmark not in _FORMATS:
        return mot.read_detections(path, video, score_range)
    table = _FORMATS[video.benchmark].read_results(path, video)
    found = checked_detections(table, video, score_range, table.values[:, _CLASS])
    return replace(found, scores=np.where(found.classes == IGNORE_REGION, 0, found.scores))


def written_ids(path: Path, video: Video) -> Callable[[int], str]:
    """From a box's source row, in labels or in results, to its id as the file has it."""
    if video.benchmark not in _FORMATS:
        return read_table(path, mot.COLUMNS).written_id
    return _FORMATS[video.benchmark].read_results(path, video).written_id


def first_frame_number(video: Video) -> int:
    """What the benchmark's files call the video's first frame."""
    if video.benchmark == "BDD100K":
        return bdd100k.frame_indices(video).start
    return 0 if video.benchmark == "KITTI" else 1


def results_ending(benchmark: str | None) -> str:
    return ".json" if benchmark == "BDD100K" else ".txt"


def results_file_text(video: Video, tracks: Boxes, frames: range) -> str:
    """`frames` are those that were tracked."""
    if video.benchmark not in _FORMATS:
        return mot.results_text(np.column_stack([tracks.frames, tracks.ids, tracks.xywh, tracks.scores]))
    return _FORMATS[video.benchmark].results_text(video, tracks[np.lexsort((tracks.ids, tracks.frames))], frames)


def video_length(video: Video) -> int:
    """From seqinfo.ini, or else the frames, or else the labels."""
    if length := video.length or _frame_count(video):
        return length
    if not video.ground_truth_path.exists():
        raise InputError(f"{video.folder} holds no frames, and {video.ground_truth_path} is missing. Unpack the video.")
    if video.benchmark not in _FORMATS:
        return int(read_truth(video).frames[-1])
    return _FORMATS[video.benchmark].labelled_length(video)


def _frame_count(video: Video) -> int:
    return len(video.frame_paths()) if video.numbered_frames() else 0


def _identified(table: Table, video: Video) -> Boxes:
    classes = table.values[:, _CLASS]
    return with_checked_ids(checked_boxes(table, video, classes), table, classes)
