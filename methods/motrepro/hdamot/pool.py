"""Sets of a pool's frames. A frame's index counts from 0 through the pool's videos, one after another."""

import numpy as np


def unlabelled(size: int, labelled: np.ndarray) -> np.ndarray:
    return np.setdiff1d(np.arange(size), labelled)


def at_most(count: int, frames: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A sample without replacement, in random order."""
    return rng.choice(frames, min(count, len(frames)), replace=False)


def frames_in(share: float, size: int) -> int:
    """A budget as a number of frames.

    >>> frames_in(0.05, 1310), frames_in(0.05, 4)
    (66, 1)
    """
    return max(1, int(share * size + 0.5 + 1e-9))  # a sum of steps and its literal value must round alike


def evenly_spaced(size: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """One stride through all the videos, from a random offset, so each gets its share to within a frame."""
    return (np.arange(count) * size + rng.integers(size)) // count
