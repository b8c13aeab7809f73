"""A tracker's live tracks, as rows of arrays."""

from typing import NamedTuple

import numpy as np

from motrepro.compiled import compiled
from motrepro.tracking import kalman
from motrepro.tracking.assignment import UNMATCHED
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
def start(tracks: Tracks, detections: np.ndarray, row: int, state: int) -> None:
    """The track has no embedding until `remember` is called."""
    totals, track = tracks.totals[0], live(tracks)
    totals["live"] += 1
    totals["started"] += 1
    record = tracks.records[track]
    record["id"], record["state"], record["hits"], record["streak"] = totals["started"], state, 1, 0
    record["first_frame"] = record["last_frame"] = record["last_detected"] = now(tracks)
    record["row"], record["score"] = row, detections[row, SCORE]
    kalman.start(tracks.filters[track], box_at(detections, row), tracks.by_aspect)


@compiled
def extend(tracks: Tracks, detections: np.ndarray, rows: np.ndarray, real: int) -> None:
    """Give each track its row of `detections`, if it has one. Rows from `real` on are predictions, and no hits."""
    frame = now(tracks)
    for track, row in enumerate(rows):
        if row != UNMATCHED:
            record = tracks.records[track]
            kalman.correct(tracks.filters[track], box_at(detections, row), tracks.by_aspect)
            record["last_frame"] = frame
            if row < real:
                record["hits"] += 1
                record["streak"] = 0 if record["state"] == LOST else record["streak"] + 1
                record["last_detected"], record["row"], record["score"] = frame, row, detections[row, SCORE]


@compiled
def remember(tracks: Tracks, embeddings: np.ndarray) -> None:
    """Add its detection's embedding to each track that had a detection in this frame."""
    frame, smoothed, memory, dimension = now(tracks), tracks.smoothed, tracks.recent.shape[1], embeddings.shape[1]
    novelty = np.float32(1) - SMOOTHING
    for track in range(live(tracks) if dimension else 0):
        record = tracks.records[track]
        if record["last_detected"] != frame:
            continue
        row, is_new, slot = record["row"], record["hits"] == 1, (record["hits"] - 1) % max(memory, 1)
        for entry in range(dimension):
            past = np.float32(0) if is_new else smoothed[track, entry]
            smoothed[track, entry] = SMOOTHING * past + novelty * embeddings[row, entry]
        scale = np.float32(1 / np.sqrt(dot(smoothed, track, smoothed, track)))
        for entry in range(dimension):
            smoothed[track, entry] *= scale
        for entry in range(dimension if memory else 0):
            tracks.recent[track, slot, entry] = embeddings[row, entry]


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
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    """Numba takes seconds to compile a slice assignment, and none to compile this."""
    for row in range(source.shape[0]):
        for entry in range(source.shape[1]):
            target[row, entry] = source[row, entry]
