"""A measure of every pair of boxes in each frame. Frames share calls, whose overhead would outweigh a small one."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

_PAIRS_AT_ONCE = 10_000  # which stay in the processor's cache


def frame_matrices(
    measure: Callable[[np.ndarray, np.ndarray], np.ndarray],
    first: np.ndarray,
    second: np.ndarray,
    frames: Sequence[tuple[slice, slice]],
) -> Iterator[np.ndarray]:
    """For each frame, given as its rows of both (n, 4) arrays of boxes: the matrix of the first with the second."""
    if not frames:
        return
    spans = np.array(
        [(own.start, own.stop - own.start, other.start, other.stop - other.start) for own, other in frames]
    )
    first, second = np.ascontiguousarray(first.T), np.ascontiguousarray(second.T)
    batch_of = (spans[:, 1] * spans[:, 3]).cumsum() // _PAIRS_AT_ONCE
    for batch in np.split(spans, np.flatnonzero(np.diff(batch_of)) + 1):
        starts, heights, other_starts, widths = batch.T
        rows, row_widths = _ranges(starts, heights), np.repeat(widths, heights)
        columns = _ranges(np.repeat(other_starts, heights), row_widths)
        values = measure(np.repeat(first[:, rows], row_widths, axis=1), second.take(columns, axis=1))
        for height, width, stop in zip(
            heights.tolist(), widths.tolist(), (heights * widths).cumsum().tolist(), strict=True
        ):
            yield values[stop - height * width : stop].reshape(height, width)


def _ranges(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """
    >>> _ranges(np.array([5, 0]), np.array([2, 3])).tolist()
    [5, 6, 0, 1, 2]
    """
    return np.arange(counts.sum()) + np.repeat(starts - (counts.cumsum() - counts), counts)
