"""The state: set-level discrepancy between labelled and unlabelled frames (supplement §1). The kernel is our choice."""

import numpy as np

from motrepro.hdamot.clues import Clues
from motrepro.hdamot.pool import at_most, unlabelled
from motrepro.hdamot.settings import SelectionSettings

_ROUNDING = 1e-12  # a squared distance below this share of the largest squared norm is that of two equal vectors


def state_size(parts: int) -> int:
    return 2 * (parts + 1) + 1


def state_of(
    clues: Clues, labelled: np.ndarray, parts: int, settings: SelectionSettings, rng: np.random.Generator
) -> np.ndarray:
    """The MMD of each clue in S_set, then the labelled share of the pool."""
    ours, others = (at_most(settings.state_sample, side, rng) for side in (labelled, unlabelled(len(clues), labelled)))
    discrepancies = [mmd(clue[ours], clue[others]) for clue in clues.set_space(parts)]
    return np.array([*discrepancies, len(labelled) / len(clues)], np.float32)


def mmd(x: np.ndarray, y: np.ndarray) -> float:
    """The biased estimate, with a Gaussian kernel as wide as the median non-zero distance. 0 if a side is empty."""
    if not len(x) or not len(y):
        return 0.0
    union = np.concatenate([x, y], dtype=np.float64)
    norms = (union**2).sum(axis=1)
    squared = norms[:, None] + norms - 2 * union @ union.T
    apart = squared[np.triu(squared > _ROUNDING * norms.max(), 1)]
    width = np.median(np.sqrt(apart)) if len(apart) else 1.0
    weights = np.repeat([1 / len(x), -1 / len(y)], [len(x), len(y)])
    return float(np.sqrt(max(weights @ np.exp(squared / (-2 * width**2)) @ weights, 0)))
