"""The classes of tracks. Matching ignores class, so one tracker serves all."""

from collections import Counter, defaultdict

import numpy as np

from motrepro.tracking.tracker import DETECTION

_ID, _SCORE = 1, 6


def voted_classes(rows: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """For each of a tracker's rows, the class with the largest summed score among its track's detections so far."""
    votes: dict[float, Counter[int]] = defaultdict(Counter)
    found = []
    for identity, score, detection in rows[:, [_ID, _SCORE, DETECTION]].tolist():
        if detection >= 0:
            votes[identity][classes[int(detection)]] += score
        found.append(max(votes[identity], key=votes[identity].__getitem__, default=-1))
    return np.array(found, dtype=int)
