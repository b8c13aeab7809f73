"""DeepSORT (Wojke et al., 2017): appearance in a cascade that favours recently seen tracks, then overlap."""

from typing import NamedTuple

import numpy as np

from motrepro.compiled import compiled
from motrepro.tracking import tracks as pool
from motrepro.tracking.association import match_by_gallery, match_by_overlap, open_frame, scoring_between
from motrepro.tracking.costs import PLAIN
from motrepro.tracking.life_cycle import LifeCycle, conclude
from motrepro.tracking.review import Utl, review
from motrepro.tracking.tracks import CONFIRMED, LOST, UNCONFIRMED, Tracks

OVERLAP_LIMIT = 0.7


class DeepSort(NamedTuple):
    high_score: float
    match_limit: float


@compiled
def step(
    rules: DeepSort, life: LifeCycle, utl: Utl, tracks: Tracks, detections: np.ndarray, embeddings: np.ndarray
) -> None:
    frame = open_frame(tracks, detections, embeddings, PLAIN)
    known, kept = pool.in_state(tracks, CONFIRMED | LOST), scoring_between(detections, rules.high_score, np.inf)

    of_age = np.empty_like(known)
    for age in range(1, min(life.buffer, pool.now(tracks)) + 1):
        found = False
        for track in range(len(known)):
            of_age[track] = known[track] and pool.now(tracks) - tracks.records[track]["last_frame"] == age
            found |= of_age[track]
        if found:
            match_by_gallery(tracks, frame, of_age, kept, rules.match_limit, False)
    review(utl, tracks, frame, known, kept, True)
    match_by_overlap(frame, pool.in_state(tracks, CONFIRMED | UNCONFIRMED), kept, OVERLAP_LIMIT)
    conclude(life, tracks, frame, kept)
