"""How much two boxes overlap, and how alike two embeddings are."""

import numpy as np

from motrepro.compiled import compiled, vectorised
from motrepro.tracking.assignment import Pairs

Box = tuple[float, float, float, float]  # left, top, width, height

# What to add to a box's sides. ByteTrack's code counts pixels inclusively, and plain IoU costs it 0.3 HOTA.
INCLUSIVE, PLAIN = 1.0, 0.0


@compiled
def box_at(boxes: np.ndarray, row: int) -> Box:
    return boxes[row, 0], boxes[row, 1], boxes[row, 2], boxes[row, 3]


@compiled
def overlaps(first: np.ndarray, second: np.ndarray, pixel: float) -> tuple[Pairs, np.ndarray]:
    """The pairs of boxes that overlap, and the IoU of each. Rows start with left, top, width, height."""
    starts = np.zeros(len(first) + 1, np.int64)
    columns, ious = np.empty(len(first) * len(second), np.int64), np.empty(len(first) * len(second))
    count = 0
    for row in range(len(first)):
        left, top, width, height = box_at(first, row)
        for column in range(len(second)):
            other_left, other_top, other_width, other_height = box_at(second, column)
            across = min(left + width, other_left + other_width) - max(left, other_left) + pixel
            down = min(top + height, other_top + other_height) - max(top, other_top) + pixel
            if min(across, down) > 0:
                union = (
                    (width + pixel) * (height + pixel) + (other_width + pixel) * (other_height + pixel) - across * down
                )
                columns[count], ious[count] = column, across * down / union
                count += 1
        starts[row + 1] = count
    return Pairs(starts, columns[:count]), ious[:count]


@vectorised
def dot(first: np.ndarray, row: int, second: np.ndarray, other_row: int) -> float:
    total = np.float32(0)
    for entry in range(first.shape[1]):
        total += first[row, entry] * second[other_row, entry]
    return float(total)
