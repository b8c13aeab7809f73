"""The matching stages that trackers are built from. Each adds to a frame's matching, and changes no track.

A stage takes two masks: the tracks and the detections that it may match, if an earlier stage has not.
"""

from typing import NamedTuple

import numpy as np

from motrepro.compiled import compiled
from motrepro.tracking import kalman
from motrepro.tracking import tracks as pool
from motrepro.tracking.assignment import UNMATCHED, Matching, Pairs, all_pairs, match, no_matches
from motrepro.tracking.costs import box_at, overlaps
from motrepro.tracking.tracks import SCORE, Tracks

GATE = 9.4877  # the 95 % quantile of χ² with four degrees of freedom


class Frame(NamedTuple):
    detections: np.ndarray
    embeddings: np.ndarray
    pairs: Pairs  # of a track and a detection that overlap
    ious: np.ndarray
    matching: Matching


@compiled
def open_frame(tracks: Tracks, detections: np.ndarray, embeddings: np.ndarray, pixel: float) -> Frame:
    pairs, ious = overlaps(pool.boxes(tracks), detections, pixel)
    return Frame(detections, embeddings, pairs, ious, no_matches(pool.live(tracks), len(detections)))


@compiled
def scoring_between(detections: np.ndarray, low: float, high: float) -> np.ndarray:
    chosen = np.empty(len(detections), np.bool_)
    for row in range(len(chosen)):
        chosen[row] = low < detections[row, SCORE] < high
    return chosen


@compiled
def still_free(frame: Frame, chosen: np.ndarray) -> np.ndarray:
    """The chosen tracks that no stage has matched, by their numbers."""
    free, count = np.empty(len(chosen), np.int64), 0
    for track in range(len(chosen)):
        free[count] = track
        count += chosen[track] and frame.matching.column_of[track] == UNMATCHED
    return free[:count]


@compiled
def match_by_overlap(frame: Frame, chosen: np.ndarray, rows: np.ndarray, limit: float) -> None:
    """The cost is 1 − IoU."""
    costs = np.full(len(frame.ious), np.inf)
    for track in still_free(frame, chosen):
        for pair in range(frame.pairs.starts[track], frame.pairs.starts[track + 1]):
            if rows[frame.pairs.columns[pair]]:
                costs[pair] = 1 - frame.ious[pair]
    match(frame.pairs, costs, limit, frame.matching)


@compiled
def gated_distances(tracks: Tracks, frame: Frame, chosen: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """(tracks, detections): the squared Mahalanobis distance of each free pair inside the gate, else infinity."""
    distances = np.full((len(chosen), len(rows)), np.inf)
    for track in still_free(frame, chosen):
        for row in range(len(rows)):
            if rows[row] and frame.matching.row_of[row] == UNMATCHED:
                distance = kalman.mahalanobis(tracks.filters[track], box_at(frame.detections, row), tracks.by_aspect)
                if distance <= GATE:
                    distances[track, row] = distance
    return distances


@compiled
def match_by_gallery(
    tracks: Tracks, frame: Frame, chosen: np.ndarray, rows: np.ndarray, limit: float, euclidean: bool
) -> None:
    """The cost is the least cosine or Euclidean distance to the track's gallery, inside the gate."""
    costs = gated_distances(tracks, frame, chosen, rows)
    for track in range(len(chosen)):
        for row in range(len(rows)):
            if costs[track, row] < np.inf:
                distance = max(1 - pool.gallery_similarity(tracks, track, frame.embeddings, row), 0.0)
                costs[track, row] = np.sqrt(2 * distance) if euclidean else distance
    match(all_pairs(len(chosen), len(rows)), costs.ravel(), limit, frame.matching)
