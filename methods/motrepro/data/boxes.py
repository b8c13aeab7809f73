"""One video's boxes, held as columns."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

PEDESTRIAN = 1


@dataclass(frozen=True)
class Boxes:
    """Detections, tracks or ground truth, in order of frame."""

    frames: np.ndarray  # (n,) the video's own frame numbers, from 1
    ids: np.ndarray  # (n,)
    xywh: np.ndarray  # (n, 4) left, top, width, height, in pixels
    scores: np.ndarray  # (n,) in ground truth, 0 marks a box that is not scored
    classes: np.ndarray  # (n,) MOTChallenge's numbers
    source_rows: np.ndarray  # (n,) each box's row in the file or array that it came from

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        return type(self)(*(getattr(self, column.name)[rows] for column in fields(self)))

    def in_frames(self, frames: range) -> np.ndarray:
        inside = (self.frames >= frames.start) & (self.frames < frames.stop)
        return inside if frames.step == 1 else inside & ((self.frames - frames.start) % frames.step == 0)

    def within(self, frames: range) -> Self:
        return self[self.in_frames(frames)]

    def is_scored(self) -> np.ndarray:
        """Marks the ground truth that a tracker is expected to find."""
        return (self.scores != 0) & (self.classes == PEDESTRIAN)

    def scored(self) -> Self:
        return self[self.is_scored()]

    def by_frame(self) -> dict[int, slice]:
        """The rows of each frame that has any."""
        numbers, starts, counts = (a.tolist() for a in np.unique(self.frames, return_index=True, return_counts=True))
        return {number: slice(start, start + n) for number, start, n in zip(numbers, starts, counts, strict=True)}


def centres(xywh: np.ndarray) -> np.ndarray:
    return xywh[..., :2] + xywh[..., 2:] / 2


def pairwise_iou(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The plain IoU of (n, 4) with (m, 4) boxes, as (n, m).

    Areas come from corners, as in TrackEval, so that an IoU at a threshold rounds to the same side.
    """
    a_low, a_high = first[:, None, :2], first[:, None, :2] + first[:, None, 2:]
    b_low, b_high = second[:, :2], second[:, :2] + second[:, 2:]
    shared = _area(np.maximum(np.minimum(a_high, b_high) - np.maximum(a_low, b_low), 0))
    union = _area(a_high - a_low) + _area(b_high - b_low) - shared
    return shared / np.maximum(union, np.finfo(float).eps)


def _area(sides: np.ndarray) -> np.ndarray:
    return sides[..., 0] * sides[..., 1]
