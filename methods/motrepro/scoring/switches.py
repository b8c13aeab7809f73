"""CLEAR's matching, replayed to learn where its identity switches are: TrackEval gives only their number."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from motrepro.scoring.rules import MATCH_IOU

_NONE, _KEEPS_ITS_TRACK = -1, 1000


class Switch(NamedTuple):
    """Objects and tracks are the indices of `sequence_data`."""

    step: int
    target: int
    old_track: int
    new_track: int
    last_step: int  # at which it had the old track


def replay(data: Mapping[str, Any], remembers: bool = False) -> tuple[int, list[Switch]]:
    """The number of matches, and the switches. A match outweighs overlap while it lasts, or with `remembers` ever."""
    last_track, last_step = np.full((2, data["num_gt_ids"]), _NONE)
    previous_step, matches, switches = _NONE, 0, []
    frames = zip(data["gt_ids"], data["tracker_ids"], data["similarity_scores"], strict=True)
    for step, (targets, tracks, ious) in enumerate(frames):
        if not ious.size:
            continue
        held = np.where(remembers | (last_step[targets] == previous_step), last_track[targets], _NONE)
        gains = np.where(ious >= MATCH_IOU, _KEEPS_ITS_TRACK * (held[:, None] == tracks) + ious, 0)
        rows, columns = linear_sum_assignment(-gains)
        matched = gains[rows, columns] > 0
        targets, tracks = targets[rows[matched]], tracks[columns[matched]]
        switches += [
            Switch(step, target, last_track[target], track, last_step[target])
            for target, track in zip(targets, tracks, strict=True)
            if last_track[target] not in (_NONE, track)
        ]
        last_track[targets], last_step[targets], previous_step = tracks, step, step
        matches += len(targets)
    return matches, switches
