"""A tracker's live tracks, as rows of arrays."""

from typing import NamedTuple

import numpy as np

from motrepro.compiled import compiled
from motrepro.tracking import kalman
from motrepro.tracking.costs import box_at, dot

# States are bits, so that CONFIRMED | LOST names both.
UNCONFIRMED, CONFIRMED, LOST, DELETED = 1, 2, 4, 8
SCORE = 4  # a detection is a row of left, top, width, height, score
SMOOTHING = np.float32(0.9)

_RECORD = np.dtype(
    [
        ("id", "i8"),
        ("state", "i8"),
        ("first_frame", "i8"),
        ("last_frame", "i8"),  # of its last match
        ("last_detected", "i8"),  # the frame of its last detection: MOTDT also matches predictions
        ("hits", "i8"),  # its detections in all...
        ("streak", "i8"),  # ...and since it started or came back, not counting that one
        ("row", "i8"),  # its last detection's row in that frame
        ("score", "f8"),
    ]
)
_TOTALS = np.dtype([("live", "i8"), ("started", "i8"), ("frames", "i8"), ("random", "u8")])


class Tracks(NamedTuple):
    """The first `live(tracks)` rows of each array are in use."""

    by_aspect: bool  # which of the two Kalman filters
    totals: np.ndarray  # one record
    records: np.ndarray
    filters: np.ndarray
    smoothed: np.ndarray  # (capacity, dimension) a running mean of each track's embeddings, of unit length
    recent: np.ndarray  # (capacity, memory, dimension) its last embeddings, as a ring


def no_tracks(by_aspect: bool, dimension: int, memory: int) -> Tracks:
    return Tracks(
        by_aspect,
        np.zeros(1, _TOTALS),
        np.empty(0, _RECORD),
        np.empty((0, *kalman.FILTER_SHAPE)),
        np.empty((0, dimension), np.float32),
        np.empty((0, memory, dimension), np.float32),
    )


def enlarged(tracks: Tracks, capacity: int) -> Tracks:
    return Tracks(tracks.by_aspect, tracks.totals, *(np.resize(a, (capacity, *a.shape[1:])) for a in tracks[2:]))


@compiled
def live(tracks: Tracks) -> int:
    return tracks.totals[0]["live"]


@compiled
def now(tracks: Tracks) -> int:
    """The current frame, counted from 1."""
    return tracks.totals[0]["frames"]


@compiled
def in_state(tracks: Tracks, states: int) -> np.ndarray:
    chosen = np.empty(live(tracks), np.bool_)
    for track in range(len(chosen)):
        chosen[track] = tracks.records[track]["state"] & states != 0
    return chosen


@compiled
def boxes(tracks: Tracks) -> np.ndarray:
    estimates = np.empty((live(tracks), 4))
    for track in range(len(estimates)):
        box = kalman.estimated_box(tracks.filters[track], tracks.by_aspect)
        for side in range(4):
            estimates[track, side] = box[side]
    return estimates


@compiled
def start(tracks: Tracks, detections: np.ndarray, embeddings: np.ndarray, row: int, state: int) -> None:
    totals, track = tracks.totals[0], live(tracks)
    totals["live"] += 1
    totals["started"] += 1
    record = tracks.records[track]
    record["id"], record["state"], record["hits"], record["streak"] = totals["started"], state, 0, 0
    record["first_frame"] = record["last_frame"] = now(tracks)
    kalman.start(tracks.filters[track], box_at(detections, row), tracks.by_aspect)
    for entry in range(embeddings.shape[1]):
        tracks.smoothed[track, entry] = 0
    _remember(tracks, track, detections, embeddings, row)


@compiled
def extend(tracks: Tracks, track: int, detections: np.ndarray, embeddings: np.ndarray, row: int) -> None:
    """A row of `detections` beyond those of `embeddings` is a prediction: it moves the track, but is not remembered."""
    record = tracks.records[track]
    kalman.correct(tracks.filters[track], box_at(detections, row), tracks.by_aspect)
    record["last_frame"] = now(tracks)
    if row < len(embeddings):
        record["streak"] = 0 if record["state"] == LOST else record["streak"] + 1
        _remember(tracks, track, detections, embeddings, row)


@compiled
def recent_similarity(tracks: Tracks, track: int, embeddings: np.ndarray, row: int, memory: int) -> float:
    """The mean cosine of an embedding to the track's last `memory`."""
    hits, total = tracks.records[track]["hits"], 0.0
    for back in range(min(hits, memory)):
        total += dot(tracks.recent[track], (hits - 1 - back) % tracks.recent.shape[1], embeddings, row)
    return total / min(hits, memory)


@compiled
def gallery_similarity(tracks: Tracks, track: int, embeddings: np.ndarray, row: int) -> float:
    """The best cosine of an embedding to all that the track remembers."""
    best = -1.0
    for slot in range(min(tracks.records[track]["hits"], tracks.recent.shape[1])):
        best = max(best, dot(tracks.recent[track], slot, embeddings, row))
    return best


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
    dimension, novelty = embeddings.shape[1], np.float32(1) - SMOOTHING
    if dimension:
        for entry in range(dimension):
            smoothed[track, entry] = SMOOTHING * smoothed[track, entry] + novelty * embeddings[row, entry]
        scale = np.float32(1 / np.sqrt(dot(smoothed, track, smoothed, track)))
        for entry in range(dimension):
            smoothed[track, entry] *= scale
    if memory:
        slot = record["hits"] % memory
        for entry in range(dimension):
            tracks.recent[track, slot, entry] = embeddings[row, entry]
    record["last_detected"], record["row"], record["score"] = now(tracks), row, detections[row, SCORE]
    record["hits"] += 1


@compiled
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    """Numba takes seconds to compile a slice assignment, and none to compile this."""
    for row in range(source.shape[0]):
        for entry in range(source.shape[1]):
            target[row, entry] = source[row, entry]
