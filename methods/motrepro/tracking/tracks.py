"""A tracker's live tracks, as rows of arrays."""

from typing import NamedTuple

import numpy as np

from motrepro.compiled import compiled
from motrepro.tracking import kalman
from motrepro.tracking.costs import box_at, dot

UNCONFIRMED, CONFIRMED, LOST, DELETED = range(4)
SCORE = 4  # a detection is a row of left, top, width, height, score
SMOOTHING = np.float32(0.9)

_RECORD = np.dtype(
    [("id", "i8"), ("state", "i8"), ("first_frame", "i8"), ("last_frame", "i8"), ("hits", "i8"), ("score", "f8")]
)
_TOTALS = np.dtype([("live", "i8"), ("started", "i8"), ("frames", "i8")])


class Tracks(NamedTuple):
    """The first `totals[0]["live"]` rows of each array are in use."""

    totals: np.ndarray  # one record
    records: np.ndarray
    filters: np.ndarray  # each track's Kalman filter
    smoothed: np.ndarray  # (capacity, dimension) a running mean of each track's embeddings, of unit length
    recent: np.ndarray  # (capacity, memory, dimension) its last embeddings, as a ring


def no_tracks(dimension: int, memory: int) -> Tracks:
    return Tracks(
        np.zeros(1, _TOTALS),
        np.empty(0, _RECORD),
        np.empty((0, *kalman.FILTER_SHAPE)),
        np.empty((0, dimension), np.float32),
        np.empty((0, memory, dimension), np.float32),
    )


def enlarged(tracks: Tracks, capacity: int) -> Tracks:
    return Tracks(tracks.totals, *(np.resize(array, (capacity, *array.shape[1:])) for array in tracks[1:]))


@compiled
def live(tracks: Tracks) -> int:
    return tracks.totals[0]["live"]


@compiled
def boxes(tracks: Tracks, by_aspect: bool) -> np.ndarray:
    estimates = np.empty((live(tracks), 4))
    for track in range(len(estimates)):
        box = kalman.estimated_box(tracks.filters[track], by_aspect)
        for side in range(4):
            estimates[track, side] = box[side]
    return estimates


@compiled
def start(
    tracks: Tracks, detections: np.ndarray, embeddings: np.ndarray, row: int, state: int, by_aspect: bool
) -> None:
    totals, track = tracks.totals[0], live(tracks)
    totals["live"] += 1
    totals["started"] += 1
    record = tracks.records[track]
    record["id"], record["state"], record["first_frame"], record["hits"] = totals["started"], state, totals["frames"], 0
    kalman.start(tracks.filters[track], box_at(detections, row), by_aspect)
    for entry in range(embeddings.shape[1]):
        tracks.smoothed[track, entry] = 0
    _remember(tracks, track, detections, embeddings, row)


@compiled
def extend(
    tracks: Tracks, track: int, detections: np.ndarray, embeddings: np.ndarray, row: int, by_aspect: bool
) -> None:
    kalman.correct(tracks.filters[track], box_at(detections, row), by_aspect)
    _remember(tracks, track, detections, embeddings, row)


@compiled
def recent_similarity(tracks: Tracks, track: int, embeddings: np.ndarray, row: int) -> float:
    """The mean cosine of an embedding to the track's last ones."""
    count = min(tracks.records[track]["hits"], tracks.recent.shape[1])
    total = 0.0
    for slot in range(count):
        total += dot(tracks.recent[track], slot, embeddings, row)
    return total / count


@compiled
def sweep(tracks: Tracks) -> None:
    """Fill the row of each deleted track with the last track."""
    for track in range(live(tracks) - 1, -1, -1):
        if tracks.records[track]["state"] == DELETED:
            tracks.totals[0]["live"] -= 1
            last = live(tracks)
            tracks.records[track] = tracks.records[last]
            _copy(tracks.filters[last], tracks.filters[track])
            _copy(tracks.smoothed[last : last + 1], tracks.smoothed[track : track + 1])
            _copy(tracks.recent[last], tracks.recent[track])


@compiled
def _remember(tracks: Tracks, track: int, detections: np.ndarray, embeddings: np.ndarray, row: int) -> None:
    record, smoothed, memory = tracks.records[track], tracks.smoothed, tracks.recent.shape[1]
    dimension = embeddings.shape[1]
    if dimension:
        for entry in range(dimension):
            smoothed[track, entry] = (
                SMOOTHING * smoothed[track, entry] + (np.float32(1) - SMOOTHING) * embeddings[row, entry]
            )
        scale = np.float32(dot(smoothed, track, smoothed, track) ** -0.5)
        for entry in range(dimension):
            smoothed[track, entry] *= scale
    if memory:
        slot = record["hits"] % memory
        for entry in range(dimension):
            tracks.recent[track, slot, entry] = embeddings[row, entry]
    record["last_frame"], record["score"] = tracks.totals[0]["frames"], detections[row, SCORE]
    record["hits"] += 1


@compiled
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    """Numba takes seconds to compile a slice assignment, and none to compile this."""
    for row in range(source.shape[0]):
        for entry in range(source.shape[1]):
            target[row, entry] = source[row, entry]
