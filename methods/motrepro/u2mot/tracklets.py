"""Uncertainty-aware tracklet labelling (UTL): pseudo-identities from embeddings, frame to frame."""

from dataclasses import dataclass

import numpy as np

from motrepro.compiled import compiled
from motrepro.data.boxes import Boxes, pairwise_iou
from motrepro.tracking.assignment import UNMATCHED, all_pairs, match, no_matches, unmatch
from motrepro.tracking.uncertainty import uncertainty
from motrepro.u2mot.settings import LabellingSettings


@dataclass(frozen=True)
class Tracklets:
    """Each array has an entry for every box of a video."""

    ids: np.ndarray
    uncertainty: np.ndarray  # δ of the box's first match, even if it was rematched; 0 if it had none
    tracklet_uncertainty: np.ndarray  # Ω: the mean of exp(δ) over its tracklet so far


def label(boxes: Boxes, embeddings: np.ndarray, settings: LabellingSettings) -> Tracklets:
    """Link each frame's boxes to those of the frame before. `boxes.ids` is not read."""
    previous, delta = np.full(len(boxes), UNMATCHED), np.zeros(len(boxes))
    rows = boxes.by_frame()
    for frame, now in rows.items():
        if (before := rows.get(frame - 1)) is None:
            continue
        similarity = (embeddings[now] @ embeddings[before].T).astype(np.float64)
        links = _associate(similarity, settings.least_similarity)
        if settings.utl:
            delta[now] = _verify(similarity, links, settings.m1, settings.m2)
            if (delta[now] > 0).any():
                links[delta[now] > 0] = UNMATCHED
                _rectify(boxes.xywh, embeddings, previous, now, before, links, settings)
        previous[now] = np.where(links == UNMATCHED, UNMATCHED, before.start + links)
    ids, omega = _propagate(previous, delta)
    return Tracklets(ids, delta, omega)


def true_tracklets(boxes: Boxes) -> Tracklets:
    """For supervised training: the true identities, none more uncertain than another."""
    return Tracklets(boxes.ids, np.zeros(len(boxes)), np.ones(len(boxes)))


@compiled
def _associate(similarity: np.ndarray, least_similarity: float) -> np.ndarray:
    """Each row's column in the full assignment that maximises Σc, where c is high enough."""
    rows, columns = similarity.shape
    matching = no_matches(rows, columns)
    match(all_pairs(rows, columns), -similarity.ravel(), 2.0, matching)  # a limit that every cosine passes
    for row in range(rows):
        if matching.column_of[row] != UNMATCHED and similarity[row, matching.column_of[row]] <= least_similarity:
            unmatch(matching, row)
    return matching.column_of


@compiled
def _verify(similarity: np.ndarray, links: np.ndarray, m1: float, m2: float) -> np.ndarray:
    delta = np.zeros(len(links))
    for row, linked in enumerate(links):
        if linked != UNMATCHED:
            runner_up = 0.0
            for column in range(similarity.shape[1]):
                if column != linked:
                    runner_up = max(runner_up, similarity[row, column])
            delta[row] = uncertainty(similarity[row, linked], runner_up, m1, m2)
    return delta


def _rectify(
    xywh: np.ndarray,
    embeddings: np.ndarray,
    previous: np.ndarray,
    now: slice,
    before: slice,
    links: np.ndarray,
    settings: LabellingSettings,
) -> None:
    """Rematch all that `links` leaves free, by c′: the mean cosine over K frames, where the boxes overlap (Eq. 7)."""
    is_free = np.ones(before.stop - before.start, dtype=bool)
    is_free[links[links != UNMATCHED]] = False
    objects, candidates = np.flatnonzero(links == UNMATCHED), np.flatnonzero(is_free)
    recent = _recent_means(embeddings, previous, before.start + candidates, settings.memory)
    overlapping = pairwise_iou(xywh[now][objects], xywh[before][candidates]) > settings.beta
    scores = (embeddings[now][objects] @ recent.T).clip(0, 1).astype(np.float64) * overlapping
    chosen = _associate(scores, settings.least_similarity)
    links[objects[chosen != UNMATCHED]] = candidates[chosen[chosen != UNMATCHED]]


@compiled
def _recent_means(embeddings: np.ndarray, previous: np.ndarray, rows: np.ndarray, memory: int) -> np.ndarray:
    means = np.zeros((len(rows), embeddings.shape[1]), embeddings.dtype)
    for place, row in enumerate(rows):
        count = 0
        while row != UNMATCHED and count < memory:
            for entry in range(embeddings.shape[1]):
                means[place, entry] += embeddings[row, entry]
            row, count = previous[row], count + 1
        for entry in range(embeddings.shape[1]):
            means[place, entry] /= count
    return means


@compiled
def _propagate(previous: np.ndarray, delta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A tracklet's identity is the row of its first box."""
    ids, lengths, sums = np.arange(len(previous)), np.ones(len(previous)), np.exp(delta)
    for row, earlier in enumerate(previous):
        if earlier != UNMATCHED:
            ids[row], lengths[row], sums[row] = ids[earlier], lengths[earlier] + 1, sums[earlier] + sums[row]
    return ids, sums / lengths
