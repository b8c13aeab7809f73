"""FairMOT's association (Zhang et al., 2021): appearance with a little motion first, then overlap."""

from typing import NamedTuple

import numpy as np

from motrepro.compiled import compiled
from motrepro.tracking import tracks as pool
from motrepro.tracking.assignment import all_pairs, match
from motrepro.tracking.association import gated_distances, match_by_overlap, open_frame, scoring_between
from motrepro.tracking.costs import INCLUSIVE, dot
from motrepro.tracking.life_cycle import LifeCycle, conclude
from motrepro.tracking.review import Utl, review
from motrepro.tracking.tracks import CONFIRMED, LOST, UNCONFIRMED, Tracks

MOTION_WEIGHT = 0.02
OVERLAP_LIMIT, UNCONFIRMED_LIMIT = 0.5, 0.7


class FairMot(NamedTuple):
    high_score: float
    match_limit: float


@compiled
def step(
    rules: FairMot, life: LifeCycle, utl: Utl, tracks: Tracks, detections: np.ndarray, embeddings: np.ndarray
) -> None:
    frame = open_frame(tracks, detections, embeddings, INCLUSIVE)
    known, kept = pool.in_state(tracks, CONFIRMED | LOST), scoring_between(detections, rules.high_score, np.inf)

    costs = gated_distances(tracks, frame, known, kept)
    for track in range(len(known)):
        for row in range(len(kept)):
            if costs[track, row] < np.inf:
                appearance = 1 - dot(tracks.smoothed, track, embeddings, row)
                costs[track, row] = (1 - MOTION_WEIGHT) * appearance + MOTION_WEIGHT * costs[track, row]
    match(all_pairs(len(known), len(kept)), costs.ravel(), rules.match_limit, frame.matching)
    review(utl, tracks, frame, known, kept, False)
    match_by_overlap(frame, pool.in_state(tracks, CONFIRMED), kept, OVERLAP_LIMIT)
    match_by_overlap(frame, pool.in_state(tracks, UNCONFIRMED), kept, UNCONFIRMED_LIMIT)
    conclude(life, tracks, frame, kept)
