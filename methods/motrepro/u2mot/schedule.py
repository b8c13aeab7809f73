"""What changes in the course of training. Epochs count from 0."""

import math

from motrepro.u2mot.settings import TrainingSettings

_LOWEST_RATE = 0.05


def longest_gap(settings: TrainingSettings, epoch: int) -> int:
    """T_e, the long-term dependency (LTD): the most frames between a query and its past view."""
    return settings.longest_gap * epoch**3 // settings.epochs**3 + 1 if settings.long_term else 1


def past_weight(settings: TrainingSettings, epoch: int) -> float:
    """λ, the past view's share of the loss. The augmented view has the rest."""
    return _ramp(epoch / settings.epochs)


def rate_factor(settings: TrainingSettings, epochs_done: float) -> float:
    """One epoch of quadratic warm-up, a cosine decay, and the lowest rate in the final epochs."""
    if epochs_done <= 1:
        return epochs_done**2
    decay_epochs = settings.epochs - settings.final_epochs - 1
    return 1 - (1 - _LOWEST_RATE) * _ramp((epochs_done - 1) / decay_epochs if decay_epochs else 1)


def _ramp(x: float) -> float:
    return (1 - math.cos(math.pi * min(x, 1))) / 2
