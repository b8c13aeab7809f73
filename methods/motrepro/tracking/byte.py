"""One frame of ByteTrack (Zhang et al., 2022), and of U2MOT's tracker, which adds appearance and UTL to it."""

from typing import NamedTuple

import numpy as np

from motrepro.compiled import compiled
from motrepro.tracking import kalman
from motrepro.tracking import tracks as pool
from motrepro.tracking.assignment import UNMATCHED, Matching, Pairs, match, no_matches, unmatch
from motrepro.tracking.costs import dot, overlaps
from motrepro.tracking.tracks import CONFIRMED, DELETED, LOST, SCORE, UNCONFIRMED, Tracks
from motrepro.tracking.uncertainty import uncertainty

REMATCH_LIMIT, LOW_SCORE_LIMIT, UNCONFIRMED_LIMIT = 0.9, 0.5, 0.7
DUPLICATE_IOU = 0.85


class Rules(NamedTuple):
    """TrackerSettings, resolved into the form that compiled code takes."""

    by_aspect: bool
    output_unconfirmed: bool
    high_score: float
    low_score: float
    birth_margin: float
    match_limit: float
    fuse_score: bool
    buffer: int
    appearance_limit: float
    overlap_limit: float
    utl: bool
    m1: float
    m2: float
    min_area: float
    max_aspect: float


class Frame(NamedTuple):
    """A frame's detections, and the pairs of a track and a detection that overlap. No other pair can match."""

    detections: np.ndarray
    embeddings: np.ndarray
    pairs: Pairs
    ious: np.ndarray


@compiled
def step(rules: Rules, tracks: Tracks, detections: np.ndarray, embeddings: np.ndarray) -> None:
    tracks.totals[0]["frames"] += 1
    _predict(rules, tracks)
    pairs, ious = overlaps(pool.boxes(tracks, rules.by_aspect), detections)
    frame = Frame(detections, embeddings, pairs, ious)
    matching = no_matches(pool.live(tracks), len(detections))

    match(pairs, _high_score_costs(rules, tracks, frame, matching, False, False), rules.match_limit, matching)
    if rules.utl and _unmatch_uncertain(rules, tracks, embeddings, matching):
        match(pairs, _high_score_costs(rules, tracks, frame, matching, False, True), REMATCH_LIMIT, matching)
    match(pairs, _low_score_costs(rules, tracks, frame), LOW_SCORE_LIMIT, matching)
    match(pairs, _high_score_costs(rules, tracks, frame, matching, True, False), UNCONFIRMED_LIMIT, matching)

    _update(rules, tracks, frame, matching)
    _start_tracks(rules, tracks, frame, matching)
    _delete_duplicates(rules, tracks)
    pool.sweep(tracks)


@compiled
def is_output(rules: Rules, state: int, box: kalman.Box) -> bool:
    _, _, width, height = box
    active = state == CONFIRMED or (state == UNCONFIRMED and rules.output_unconfirmed)
    return active and height > 0 and width * height > rules.min_area and width / height <= rules.max_aspect


@compiled
def _predict(rules: Rules, tracks: Tracks) -> None:
    for track in range(pool.live(tracks)):
        state = tracks.records[track]["state"]
        if state == LOST:
            kalman.stop_growing(tracks.filters[track], rules.by_aspect)
        if state != UNCONFIRMED:
            kalman.predict(tracks.filters[track], rules.by_aspect)


@compiled
def _high_score_costs(
    rules: Rules, tracks: Tracks, frame: Frame, matching: Matching, of_unconfirmed: bool, by_recent: bool
) -> np.ndarray:
    """D = min(D_iou, D_app) between high-score detections and either the unconfirmed tracks or all the others."""
    costs = np.full(len(frame.ious), np.inf)
    for track in range(pool.live(tracks)):
        if matching.column_of[track] != UNMATCHED or (tracks.records[track]["state"] == UNCONFIRMED) != of_unconfirmed:
            continue
        for pair in range(frame.pairs.starts[track], frame.pairs.starts[track + 1]):
            row = frame.pairs.columns[pair]
            score = frame.detections[row, SCORE]
            if score <= rules.high_score:
                continue
            costs[pair] = 1 - frame.ious[pair] * (score if rules.fuse_score else 1.0)
            if frame.embeddings.shape[1] and costs[pair] <= rules.overlap_limit:
                if by_recent:
                    distance = 1 - pool.recent_similarity(tracks, track, frame.embeddings, row)
                else:
                    distance = 1 - dot(tracks.smoothed, track, frame.embeddings, row)
                if distance <= rules.appearance_limit:
                    costs[pair] = min(costs[pair], distance)
    return costs


@compiled
def _low_score_costs(rules: Rules, tracks: Tracks, frame: Frame) -> np.ndarray:
    costs = np.full(len(frame.ious), np.inf)
    for track in range(pool.live(tracks)):
        if tracks.records[track]["state"] == CONFIRMED:
            for pair in range(frame.pairs.starts[track], frame.pairs.starts[track + 1]):
                if rules.low_score < frame.detections[frame.pairs.columns[pair], SCORE] < rules.high_score:
                    costs[pair] = 1 - frame.ious[pair]
    return costs


@compiled
def _unmatch_uncertain(rules: Rules, tracks: Tracks, embeddings: np.ndarray, matching: Matching) -> bool:
    """UTL's verification. Returns whether any match was uncertain."""
    found = False
    for track in range(pool.live(tracks)):
        row = matching.column_of[track]
        if row == UNMATCHED:
            continue
        runner_up = 0.0
        for other in range(pool.live(tracks)):
            if other != track and tracks.records[other]["state"] != UNCONFIRMED:
                runner_up = max(runner_up, dot(tracks.smoothed, other, embeddings, row))
        if uncertainty(dot(tracks.smoothed, track, embeddings, row), runner_up, rules.m1, rules.m2) > 0:
            unmatch(matching, track)
            found = True
    return found


@compiled
def _update(rules: Rules, tracks: Tracks, frame: Frame, matching: Matching) -> None:
    for track in range(pool.live(tracks)):
        record, row = tracks.records[track], matching.column_of[track]
        if row != UNMATCHED:
            pool.extend(tracks, track, frame.detections, frame.embeddings, row, rules.by_aspect)
            record["state"] = CONFIRMED
        elif record["state"] == UNCONFIRMED or tracks.totals[0]["frames"] - record["last_frame"] > rules.buffer:
            record["state"] = DELETED
        else:
            record["state"] = LOST


@compiled
def _start_tracks(rules: Rules, tracks: Tracks, frame: Frame, matching: Matching) -> None:
    state = CONFIRMED if tracks.totals[0]["frames"] == 1 else UNCONFIRMED
    for row in range(len(frame.detections)):
        score = frame.detections[row, SCORE]
        has_area = min(frame.detections[row, 2], frame.detections[row, 3]) > 0  # a filter's noise scales with size
        if matching.row_of[row] == UNMATCHED and score >= rules.high_score + rules.birth_margin and has_area:
            pool.start(tracks, frame.detections, frame.embeddings, row, state, rules.by_aspect)


@compiled
def _delete_duplicates(rules: Rules, tracks: Tracks) -> None:
    """Where a lost track lies on an active one, keep the one that has lived longer."""
    count, records = pool.live(tracks), tracks.records
    boxes = pool.boxes(tracks, rules.by_aspect)
    lost, lost_boxes, lost_count = np.empty(count, np.int64), np.empty((count, 4)), 0
    is_active = np.empty(count, np.bool_)
    for track in range(count):
        is_active[track] = records[track]["state"] == CONFIRMED or records[track]["state"] == UNCONFIRMED
        if records[track]["state"] == LOST:
            lost[lost_count] = track
            for side in range(4):
                lost_boxes[lost_count, side] = boxes[track, side]
            lost_count += 1
    pairs, ious = overlaps(lost_boxes[:lost_count], boxes)
    for place in range(lost_count):
        for pair in range(pairs.starts[place], pairs.starts[place + 1]):
            if is_active[pairs.columns[pair]] and ious[pair] > DUPLICATE_IOU:
                active, gone = records[pairs.columns[pair]], records[lost[place]]
                active_is_older = (
                    active["last_frame"] - active["first_frame"] > gone["last_frame"] - gone["first_frame"]
                )
                (gone if active_is_older else active)["state"] = DELETED
