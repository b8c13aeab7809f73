"""Each benchmark's rules on which boxes count, applied as TrackEval's readers apply them."""

from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from motrepro.data.benchmarks import CLASSES, IGNORE_REGION, MULTI_CLASS, class_number, is_distractor, rules_of
from motrepro.data.boxes import NO_ROWS, Boxes, iou, pairwise_iou, share
from motrepro.data.limits import MOST_IDENTITIES, MOST_PAIRS
from motrepro.errors import InputError
from motrepro.scoring.frame_pairs import frame_matrices

_MOT20_DISTRACTOR = CLASSES["non_mot_vehicle"]
_MOSTLY = 0.5 + np.finfo(float).eps
MATCH_IOU = 0.5 - np.finfo(float).eps


def true_identities(truth: Boxes, boxes: Boxes) -> np.ndarray:
    """The identity of the true object that each box is paired with, or -1."""
    ids, true_rows = np.full(len(boxes), -1), truth.by_frame()
    for frame, own in boxes.by_frame().items():
        true = true_rows.get(frame, NO_ROWS)
        rows, columns = _paired_by_overlap(pairwise_iou(truth.xywh[true], boxes.xywh[own]))
        ids[own][columns] = truth.ids[true][rows]
    return ids


def check_scorable(benchmark: str | None) -> None:
    if benchmark == "VisDrone":
        raise InputError(
            "VisDrone cannot be scored here: its official toolkit's rules are not TrackEval's, so the scores would not "
            "compare with published ones. Give the files that `motrepro track` writes to VisDrone's MOT toolkit."
        )


def sequence_data(truth: Boxes, tracks: Boxes, benchmark: str | None, name: str = "pedestrian") -> dict[str, Any]:
    """One class of one video as TrackEval's metrics take it. `tracks` are that class's.

    Frames with no box change no metric, and are left out.
    """
    check_scorable(benchmark)
    check_benchmark_is_known(truth, benchmark)
    forgivable = _forgivable(truth, tracks, benchmark)
    distracts, is_scored = is_distractor(truth, benchmark, [name]), truth.is_scored()
    is_scored &= truth.classes == class_number(name)
    if benchmark in MULTI_CLASS:  # MOTChallenge pairs tracks with boxes of every class
        rivals = distracts | is_scored
        truth, distracts, is_scored = truth[rivals], distracts[rivals], is_scored[rivals]

    counts = np.ones(len(tracks), dtype=bool)
    true_rows, track_rows = truth.by_frame(), tracks.by_frame()
    numbers = sorted(true_rows | track_rows)
    frames = [(true_rows.get(n, NO_ROWS), track_rows.get(n, NO_ROWS)) for n in numbers]
    _check_size(len(np.unique(truth.ids)) + len(np.unique(tracks.ids)), frames)
    in_doubt = {*truth.frames[distracts].tolist(), *tracks.frames[forgivable].tolist()}
    similarities = []
    overlaps = frame_matrices(iou, truth.xywh, tracks.xywh, frames)
    for number, (true, tracked), ious in zip(numbers, frames, overlaps, strict=True):
        if number in in_doubt:
            rows, columns = _paired_by_overlap(ious)
            counts[tracked] = ~forgivable[tracked]
            counts[tracked][columns] = ~distracts[true][rows]
            ious = ious[:, counts[tracked]]
        similarities.append(ious[is_scored[true]])

    true_ids, track_ids = np.unique(truth.ids[is_scored]), np.unique(tracks.ids[counts])
    true_indices, track_indices = np.searchsorted(true_ids, truth.ids), np.searchsorted(track_ids, tracks.ids)
    return {
        "num_timesteps": len(frames),
        "num_gt_ids": len(true_ids),
        "num_tracker_ids": len(track_ids),
        "num_gt_dets": int(is_scored.sum()),
        "num_tracker_dets": int(counts.sum()),
        "gt_ids": [true_indices[true][is_scored[true]] for true, _ in frames],
        "tracker_ids": [track_indices[tracked][counts[tracked]] for _, tracked in frames],
        "similarity_scores": similarities,
        # What the indices above stand for, which TrackEval does not ask.
        "frames": numbers,
        "gt_id_values": true_ids,
        "tracker_id_values": track_ids,
    }


def _check_size(identities: int, frames: list[tuple[slice, slice]]) -> None:
    if identities > MOST_IDENTITIES:
        raise InputError(
            f"a video has {identities:,} true and tracked identities, and at most {MOST_IDENTITIES:,} can be scored. "
            "If every box has an id of its own, these are detections: track them first. Otherwise cut the video up."
        )
    if (pairs := sum((true.stop - true.start) * (own.stop - own.start) for true, own in frames)) > MOST_PAIRS:
        raise InputError(
            f"a video has {pairs:,} pairs of a true and a tracked box, and at most {MOST_PAIRS:,} can be scored. "
            "Cut it up."
        )


def _forgivable(truth: Boxes, tracks: Boxes, benchmark: str | None) -> np.ndarray:
    """Marks the tracks that are not false if paired with nothing: those too small, or mostly in an ignore region."""
    forgivable = tracks.xywh[:, 3] <= rules_of(benchmark).least_height
    regions, track_rows = truth[truth.classes == IGNORE_REGION], tracks.by_frame()
    frames = [(track_rows[frame], own) for frame, own in regions.by_frame().items() if frame in track_rows]
    for (tracked, _), shares in zip(frames, frame_matrices(share, tracks.xywh, regions.xywh, frames), strict=True):
        forgivable[tracked] |= (shares > _MOSTLY).any(axis=1)
    return forgivable


def check_benchmark_is_known(truth: Boxes, benchmark: str | None) -> None:
    if benchmark is None and (truth.classes == _MOT20_DISTRACTOR).any():
        raise InputError(
            f"the ground truth has class {_MOT20_DISTRACTOR}, which MOT20 forgives a tracker and MOT17 does not, and "
            "its name does not say which it is. Name the benchmark (--benchmark MOT17 or MOT20)."
        )


def _paired_by_overlap(ious: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns that a Hungarian match pairs at an IoU of at least 0.5."""
    rows, columns = linear_sum_assignment(-np.where(ious >= MATCH_IOU, ious, 0))
    close = ious[rows, columns] >= MATCH_IOU
    return rows[close], columns[close]
