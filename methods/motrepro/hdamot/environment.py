"""What active learning needs from a tracker. Labels stay on the tracker's side: only frame indices cross over."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

import numpy as np

from motrepro.hdamot.clues import Clues


class Outcome(NamedTuple):
    clues: Clues  # of the whole pool
    performance: Mapping[float, float]  # (MOTA + IDF1) / 2 as a fraction, by reward share; deployment never reads it
    tracker: Any = None  # whatever `refit` needs to go on from here


class Environment(Protocol):
    """`labelled` holds sorted indices into the pool."""

    def start(self, labelled: np.ndarray) -> Outcome:
        """Train a fresh tracker."""

    def refit(self, labelled: np.ndarray, previous: Outcome) -> Outcome:
        """Train on more frames than `previous` had. It must not change: several branches go on from one outcome."""
