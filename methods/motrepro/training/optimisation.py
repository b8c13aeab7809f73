"""What every training loop shares: the learning rate, weight decay, and moving averages of weights."""

import math
from collections.abc import Iterable
from typing import Any

import torch
from torch.optim.swa_utils import get_ema_multi_avg_fn

from motrepro.training.settings import Schedule

_LOWEST_RATE = 0.05


def rate_factor(schedule: Schedule, epochs_done: float) -> float:
    """One epoch of quadratic warm-up, a cosine decay, and the lowest rate in the final epochs."""
    if epochs_done <= 1:
        return epochs_done**2
    decay_epochs = schedule.epochs - schedule.final_epochs - 1
    return 1 - (1 - _LOWEST_RATE) * ramp((epochs_done - 1) / decay_epochs if decay_epochs else 1)


def set_rate(optimiser: torch.optim.Optimizer, schedule: Schedule, epochs_done: float) -> None:
    for group in optimiser.param_groups:
        group["lr"] = schedule.learning_rate * rate_factor(schedule, epochs_done)


def ramp(x: float) -> float:
    """Rises smoothly from 0 to 1 as x does, and stays there."""
    return (1 - math.cos(math.pi * min(x, 1))) / 2


def decay_groups(parameters: Iterable[torch.Tensor], weight_decay: float) -> list[dict[str, Any]]:
    """Biases and norms do not decay."""
    trained = [parameter for parameter in parameters if parameter.requires_grad]
    return [
        {"params": [one for one in trained if one.ndim > 1], "weight_decay": weight_decay},
        {"params": [one for one in trained if one.ndim <= 1], "weight_decay": 0.0},
    ]


def follow(averages: Iterable[torch.Tensor], latest: Iterable[torch.Tensor], decay: float) -> None:
    """Move each average a step of 1 − decay towards its latest value."""
    get_ema_multi_avg_fn(decay)(list(averages), list(latest), None)
