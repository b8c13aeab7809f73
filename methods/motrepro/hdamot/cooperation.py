"""Multi-frame cooperation (supplement §1). Picking a round's frames one after another is our choice."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from motrepro.hdamot.actions import Actions, action_size, standardised
from motrepro.hdamot.clues import Clues
from motrepro.hdamot.pool import at_most, unlabelled
from motrepro.hdamot.settings import SelectionSettings

Scorer = Callable[[np.ndarray, np.ndarray], np.ndarray]  # the cooperation vector and n actions to n scores


class Pick(NamedTuple):
    frame: int
    cooperation: np.ndarray  # the mean action of the round's earlier picks, then the share of the round that is done
    candidates: np.ndarray  # their actions as they were scored, the picked frame's first and the rest in random order


def pick_round(
    clues: Clues, labelled: np.ndarray, count: int, score: Scorer, settings: SelectionSettings, rng: np.random.Generator
) -> Iterator[Pick]:
    """Pick the best-scoring frame `count` times, each time counting the earlier picks as labelled."""
    actions, free = Actions(clues, labelled, settings, rng), unlabelled(len(clues), labelled)
    total = np.zeros(action_size(settings))
    for done in range(count):
        frames = at_most(settings.candidates, free, rng)  # their random order breaks ties
        raw = actions.of(frames)
        candidates = standardised(raw, settings) if settings.standardise else raw
        cooperation = np.append(total / max(done, 1), done / count).astype(np.float32)
        best = int(score(cooperation, candidates).argmax())
        total += raw[best]
        actions.label(frames[best])
        free = free[free != frames[best]]
        candidates[[0, best]] = candidates[[best, 0]]
        yield Pick(int(frames[best]), cooperation, candidates)
