"""Each benchmark's rules on which boxes count, applied as TrackEval's MOTChallenge reader applies them."""

from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from motrepro.data.boxes import Boxes, pairwise_iou
from motrepro.data.mot import CLASSES
from motrepro.errors import InputError

# A track on one of these is neither right nor wrong.
_DISTRACTORS = [CLASSES[name] for name in ("person_on_vehicle", "static_person", "distractor", "reflection")]
_MOT20_DISTRACTOR = CLASSES["non_mot_vehicle"]
_MATCH_IOU = 0.5 - np.finfo(float).eps
_NO_ROWS = slice(0, 0)


def true_identities(truth: Boxes, boxes: Boxes) -> np.ndarray:
    """The identity of the true object that each box is paired with, or -1."""
    ids, true_rows = np.full(len(boxes), -1), truth.by_frame()
    for frame, own in boxes.by_frame().items():
        true = true_rows.get(frame, _NO_ROWS)
        rows, columns = _paired_by_overlap(pairwise_iou(truth.xywh[true], boxes.xywh[own]))
        ids[own][columns] = truth.ids[true][rows]
    return ids


def sequence_data(truth: Boxes, tracks: Boxes, benchmark: str | None) -> dict[str, Any]:
    """One video as TrackEval's metrics take it. Frames with no box change no metric, and are left out."""
    is_distractor, is_scored = _distractors(truth, benchmark), truth.is_scored()
    counts = np.ones(len(tracks), dtype=bool)
    true_rows, track_rows = truth.by_frame(), tracks.by_frame()
    frames = [(true_rows.get(n, _NO_ROWS), track_rows.get(n, _NO_ROWS)) for n in sorted(true_rows | track_rows)]
    similarities = []
    for true, tracked in frames:
        ious = pairwise_iou(truth.xywh[true], tracks.xywh[tracked])
        if (ious[is_distractor[true]] >= _MATCH_IOU).any():
            rows, columns = _paired_by_overlap(ious)
            counts[tracked][columns[is_distractor[true][rows]]] = False
        similarities.append(ious[is_scored[true]][:, counts[tracked]])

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
    }


def _distractors(truth: Boxes, benchmark: str | None) -> np.ndarray:
    if benchmark is None and (truth.classes == _MOT20_DISTRACTOR).any():
        raise InputError(
            f"the ground truth has class {_MOT20_DISTRACTOR}, which MOT20 forgives a tracker and MOT17 does not, and "
            "its name does not say which it is. Name the benchmark (--benchmark MOT17 or MOT20)."
        )
    return np.isin(truth.classes, [*_DISTRACTORS, _MOT20_DISTRACTOR] if benchmark == "MOT20" else _DISTRACTORS)


def _paired_by_overlap(ious: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns that a Hungarian match pairs at an IoU of at least 0.5."""
    rows, columns = linear_sum_assignment(-np.where(ious >= _MATCH_IOU, ious, 0))
    close = ious[rows, columns] >= _MATCH_IOU
    return rows[close], columns[close]
