"""ByteTrack (Zhang et al., 2022), and U2MOT's tracker, which adds appearance and a rematch of its own to it."""

from typing import NamedTuple

import numpy as np

from motrepro.compiled import compiled
from motrepro.tracking import tracks as pool
from motrepro.tracking.assignment import match
from motrepro.tracking.association import Frame, match_by_overlap, open_frame, scoring_between, still_free
from motrepro.tracking.costs import INCLUSIVE, dot
from motrepro.tracking.life_cycle import LifeCycle, conclude
from motrepro.tracking.review import Utl, review, undo_uncertain
from motrepro.tracking.tracks import CONFIRMED, LOST, SCORE, UNCONFIRMED, Tracks

REMATCH_LIMIT, LOW_SCORE_LIMIT, UNCONFIRMED_LIMIT = 0.9, 0.5, 0.7


class Byte(NamedTuple):
    is_u2mot: bool
    high_score: float
    low_score: float
    match_limit: float
    fuse_score: bool
    appearance: bool
    appearance_limit: float
    overlap_limit: float


@compiled
def step(
    rules: Byte, life: LifeCycle, utl: Utl, tracks: Tracks, detections: np.ndarray, embeddings: np.ndarray
) -> None:
    frame = open_frame(tracks, detections, embeddings, INCLUSIVE)
    high = scoring_between(detections, rules.high_score, np.inf)
    low = scoring_between(detections, rules.low_score, rules.high_score)
    known, appearance = pool.in_state(tracks, CONFIRMED | LOST), rules.appearance and embeddings.shape[1] > 0

    match(frame.pairs, _costs(rules, tracks, frame, known, high, appearance, 0), rules.match_limit, frame.matching)
    if not rules.is_u2mot:
        review(utl, tracks, frame, known, high, False)
    elif undo_uncertain(utl, tracks, frame, known, False):
        costs = _costs(rules, tracks, frame, known, high, not utl.random_flags, utl.memory)
        match(frame.pairs, costs, REMATCH_LIMIT, frame.matching)
    match_by_overlap(frame, pool.in_state(tracks, CONFIRMED), low, LOW_SCORE_LIMIT)
    costs = _costs(rules, tracks, frame, pool.in_state(tracks, UNCONFIRMED), high, appearance, 0)
    match(frame.pairs, costs, UNCONFIRMED_LIMIT, frame.matching)
    conclude(life, tracks, frame, high)


@compiled
def _costs(
    rules: Byte, tracks: Tracks, frame: Frame, chosen: np.ndarray, rows: np.ndarray, appearance: bool, memory: int
) -> np.ndarray:
    """D = min(D_iou, D_app). D_app uses the last `memory` embeddings or, if that is 0, the smoothed one."""
    costs = np.full(len(frame.ious), np.inf)
    for track in still_free(frame, chosen):
        for pair in range(frame.pairs.starts[track], frame.pairs.starts[track + 1]):
            row = frame.pairs.columns[pair]
            if not rows[row]:
                continue
            costs[pair] = 1 - frame.ious[pair] * (frame.detections[row, SCORE] if rules.fuse_score else 1.0)
            if appearance and costs[pair] <= rules.overlap_limit:
                if memory:
                    distance = 1 - pool.recent_similarity(tracks, track, frame.embeddings, row, memory)
                else:
                    distance = 1 - dot(tracks.smoothed, track, frame.embeddings, row)
                if distance <= rules.appearance_limit:
                    costs[pair] = min(costs[pair], distance)
    return costs
