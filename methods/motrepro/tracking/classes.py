"""The classes of tracks. Matching ignores class, so one tracker serves all."""

from collections import Counter, defaultdict

import numpy as np

from motrepro.data.boxes import Boxes
from motrepro.tracking.tracker import DETECTION, FRAME

_ID, _SCORE = 1, 6


def classified_tracks(rows: np.ndarray, detections: Boxes) -> Boxes:
    """A tracker's rows as boxes, each with its track's voted class. `detections` are what the tracker was given."""
    classes = np.zeros(detections.source_rows.max(initial=-1) + 1, dtype=int)
    classes[detections.source_rows] = detections.classes
    frames, ids = rows[:, [FRAME, _ID]].astype(np.int64).T
    present = np.unique(detections.classes)
    voted = np.repeat(present, len(rows)) if len(present) == 1 else voted_classes(rows, classes)
    return Boxes(frames, ids, rows[:, 2:6], rows[:, _SCORE], voted, np.arange(len(rows)))


def voted_classes(rows: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """For each of a tracker's rows, the class with the largest summed score among its track's detections so far."""
    votes: dict[float, Counter[int]] = defaultdict(Counter)
    found = []
    for identity, score, detection in rows[:, [_ID, _SCORE, DETECTION]].tolist():
        if detection >= 0:
            votes[identity][classes[int(detection)]] += score
        found.append(max(votes[identity], key=votes[identity].__getitem__, default=-1))
    return np.array(found, dtype=int)
