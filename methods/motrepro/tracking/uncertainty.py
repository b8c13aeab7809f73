"""U2MOT's uncertainty of an association (supplement, section B), for labelling and for tracking alike."""

import math

from motrepro.compiled import compiled

ALWAYS_CERTAIN = 0.98  # from the authors' code
_EPSILON = 1e-6


@compiled
def uncertainty(similarity: float, runner_up: float, m1: float, m2: float) -> float:
    """δ = σ − γ. An association is uncertain where δ > 0.

    `similarity` is the object's cosine to the candidate that it was given, `runner_up` its best to any other.
    """
    c, c2 = min(max(similarity, 0.0), 1.0), min(max(runner_up, 0.0), 1.0)
    risk = -math.log(c + _EPSILON) - math.log(1 - c2 + _EPSILON)  # σ, Eq. A5
    threshold = -math.log(m1) - math.log(1 + m2 - c + _EPSILON)  # γ, Eq. A7
    return min(risk - threshold, 0.0) if c > ALWAYS_CERTAIN else risk - threshold
