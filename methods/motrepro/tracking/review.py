"""UTL as a stage of any tracker: undo the uncertain matches so far, and match again all that is free."""

from typing import NamedTuple

import numpy as np

from motrepro.compiled import compiled
from motrepro.tracking import tracks as pool
from motrepro.tracking import utl
from motrepro.tracking.assignment import UNMATCHED, unmatch
from motrepro.tracking.association import Frame, match_by_overlap, still_free
from motrepro.tracking.costs import dot
from motrepro.tracking.tracks import Tracks

LEAST_SIMILARITY = 0.3


class Utl(NamedTuple):
    enabled: bool
    random_flags: bool  # the control: as many matches are undone, but at random, and rematched by overlap alone
    m1: float
    m2: float
    beta: float
    memory: int


@compiled
def review(settings: Utl, tracks: Tracks, frame: Frame, chosen: np.ndarray, rows: np.ndarray, by_gallery: bool) -> None:
    """`chosen` and `rows` mark the tracks and detections of the stages so far."""
    if not undo_uncertain(settings, tracks, frame, chosen, by_gallery):
        return
    if settings.random_flags:
        match_by_overlap(frame, chosen, rows, 1 - settings.beta)
        return
    scores = np.zeros((len(rows), len(chosen)))
    for track in still_free(frame, chosen):
        for pair in range(frame.pairs.starts[track], frame.pairs.starts[track + 1]):
            row = frame.pairs.columns[pair]
            if rows[row] and frame.matching.row_of[row] == UNMATCHED:
                recent = pool.recent_similarity(tracks, track, frame.embeddings, row, settings.memory)
                scores[row, track] = utl.rectified_similarity(recent, frame.ious[pair], settings.beta)
    for row, track in enumerate(utl.associate(scores, LEAST_SIMILARITY)):
        if track != UNMATCHED:
            frame.matching.column_of[track], frame.matching.row_of[row] = row, track


@compiled
def undo_uncertain(settings: Utl, tracks: Tracks, frame: Frame, chosen: np.ndarray, by_gallery: bool) -> bool:
    """Returns whether any match was undone. c is the cosine to a track's smoothed embedding, or its gallery's best."""
    if not settings.enabled:
        return False
    links = frame.matching.row_of
    similarity = np.zeros((len(links), len(chosen)))
    for row in range(len(links)):
        for track in range(len(chosen) if links[row] != UNMATCHED else 0):
            if chosen[track] and by_gallery:
                similarity[row, track] = pool.gallery_similarity(tracks, track, frame.embeddings, row)
            elif chosen[track]:
                similarity[row, track] = dot(tracks.smoothed, track, frame.embeddings, row)
    delta = utl.verify(similarity, links, settings.m1, settings.m2)

    matches = flags = 0
    for row in range(len(links)):
        matches, flags = matches + (links[row] != UNMATCHED), flags + (delta[row] > 0)
    found = flags > 0
    for row in range(len(links)):
        if links[row] != UNMATCHED:
            if _uniform(tracks) * matches < flags if settings.random_flags else delta[row] > 0:
                unmatch(frame.matching, links[row])
                flags -= 1
            matches -= 1
    return found


@compiled
def _uniform(tracks: Tracks) -> float:
    """Knuth's 64-bit congruential generator. Each tracker keeps its own state, where Numba's would be shared."""
    totals = tracks.totals[0]
    totals["random"] = totals["random"] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return (totals["random"] >> np.uint64(11)) / 2.0**53
