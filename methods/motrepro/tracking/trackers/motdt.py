"""MOTDT (Chen et al., 2018), as shipped with ByteTrack: tracks offer their predictions beside the detections."""

import math
from typing import NamedTuple

import numpy as np

from motrepro.compiled import compiled
from motrepro.tracking import tracks as pool
from motrepro.tracking.association import match_by_gallery, match_by_overlap, open_frame
from motrepro.tracking.costs import INCLUSIVE, PLAIN, overlaps
from motrepro.tracking.life_cycle import LifeCycle, conclude
from motrepro.tracking.review import Utl, review
from motrepro.tracking.tracks import CONFIRMED, LOST, SCORE, UNCONFIRMED, Tracks

OFFER_SCORE, SUPPRESSION_IOU = 0.6, 0.7
OVERLAP_LIMIT, UNCONFIRMED_LIMIT = 0.5, 0.7


class Motdt(NamedTuple):
    high_score: float
    match_limit: float


@compiled
def step(
    rules: Motdt, life: LifeCycle, utl: Utl, tracks: Tracks, detections: np.ndarray, embeddings: np.ndarray
) -> None:
    candidates = _with_offers(tracks, detections)
    kept = _unsuppressed(candidates, len(detections), rules.high_score)
    real = kept.copy()
    for row in range(len(detections), len(real)):
        real[row] = False
    frame, active = open_frame(tracks, candidates, embeddings, INCLUSIVE), pool.in_state(tracks, CONFIRMED)

    match_by_gallery(tracks, frame, active, real, rules.match_limit, True)
    match_by_gallery(tracks, frame, pool.in_state(tracks, LOST), real, rules.match_limit, True)
    review(utl, tracks, frame, pool.in_state(tracks, CONFIRMED | LOST), real, True)
    match_by_overlap(frame, active, kept, OVERLAP_LIMIT)
    match_by_overlap(frame, pool.in_state(tracks, UNCONFIRMED), real, UNCONFIRMED_LIMIT)
    conclude(life, tracks, frame, real)


@compiled
def _with_offers(tracks: Tracks, detections: np.ndarray) -> np.ndarray:
    """The detections, then each track's predicted box, whose score falls with every frame that went undetected."""
    boxes = pool.boxes(tracks)
    candidates = np.empty((len(detections) + len(boxes), 5))
    for row in range(len(detections)):
        for column in range(5):
            candidates[row, column] = detections[row, column]
    for track in range(len(boxes)):
        record, offer = tracks.records[track], candidates[len(detections) + track]
        for side in range(4):
            offer[side] = boxes[track, side]
        undetected = pool.now(tracks) - 1 - record["last_detected"]
        is_steady = record["state"] == CONFIRMED and record["streak"] > 2
        offer[SCORE] = OFFER_SCORE * (1 - math.log1p(0.05 * undetected)) if is_steady else -1
    return candidates


@compiled
def _unsuppressed(candidates: np.ndarray, detections: int, least_score: float) -> np.ndarray:
    """Non-maximum suppression. A detection must score above `least_score`, and an offer reach it."""
    pairs, ious = overlaps(candidates, candidates, PLAIN)
    kept, waiting = np.zeros(len(candidates), np.bool_), np.empty(len(candidates), np.bool_)
    for row in range(len(candidates)):
        waiting[row] = candidates[row, SCORE] > least_score or (
            row >= detections and candidates[row, SCORE] == least_score
        )
    while True:
        best = -1
        for row in range(len(candidates)):
            if waiting[row] and (best < 0 or candidates[row, SCORE] > candidates[best, SCORE]):
                best = row
        if best < 0:
            return kept
        kept[best], waiting[best] = True, False
        for pair in range(pairs.starts[best], pairs.starts[best + 1]):
            if ious[pair] > SUPPRESSION_IOU:
                waiting[pairs.columns[pair]] = False
