"""How picks stray from the policy's while it learns (our choice)."""

from collections.abc import Iterator

import numpy as np

from motrepro.hdamot.cooperation import Scorer
from motrepro.hdamot.settings import CollectionSettings


def epsilon_at(transition: int, settings: CollectionSettings) -> float:
    decay = settings.decay_share * settings.episodes * settings.rounds * settings.branches
    return float(np.interp(transition, [0, decay], [1, settings.final_epsilon]))


def epsilon_greedy(greedy: Scorer, epsilon: float, rng: np.random.Generator) -> Scorer:
    def score(cooperation: np.ndarray, actions: np.ndarray) -> np.ndarray:
        return rng.random(len(actions)) if rng.random() < epsilon else greedy(cooperation, actions)

    return score


def opposite_pairs(size: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Random directions, each followed by its opposite: two such rounds differ the most."""
    while True:
        direction = rng.standard_normal(size)
        yield direction
        yield -direction


def along(direction: np.ndarray, greedy: Scorer, epsilon: float) -> Scorer:
    """Blend in, with the weight ε, a preference for one direction among the actions that holds for a whole round.

    A round has one reward. Picks that stray independently average out, and leave every round with the same mean action.
    """

    def score(cooperation: np.ndarray, actions: np.ndarray) -> np.ndarray:
        return epsilon * _unit_spread(actions @ direction) + (1 - epsilon) * _unit_spread(greedy(cooperation, actions))

    return score


def _unit_spread(scores: np.ndarray) -> np.ndarray:
    centred = scores.astype(np.float64) - scores[0]
    return centred / (centred.std() or 1)
