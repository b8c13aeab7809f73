"""Running a sampler on a pool, round by round, with no reward (our choice of schedule)."""

from collections.abc import Iterator, Sequence

import numpy as np

from motrepro.errors import InputError
from motrepro.hdamot.environment import Environment, Outcome
from motrepro.hdamot.pool import evenly_spaced, frames_in
from motrepro.hdamot.samplers import Sampler
from motrepro.hdamot.settings import BudgetSettings


def initial_set(lengths: Sequence[int], settings: BudgetSettings, seed: int) -> np.ndarray:
    """The frames that all samplers of one seed start from, but for those that draw afresh."""
    size = sum(lengths)
    return evenly_spaced(size, frames_in(settings.initial, size), np.random.default_rng(seed))


def deploy(
    sampler: Sampler,
    environment: Environment,
    lengths: Sequence[int],
    budgets: Sequence[float],
    settings: BudgetSettings,
    seed: int,
    outcome: Outcome | None = None,
) -> Iterator[tuple[float, np.ndarray]]:
    """Each budget, a share of the pool, with its sorted labelled frames, from the least budget up.

    The tracker is trained only when a round needs its clues. A budget between two steps ends a round early.
    `outcome` is that of the initial set, if it is known already.
    """
    if not budgets or not settings.initial <= min(budgets) <= max(budgets) <= 1:
        raise InputError(f"budgets must lie between the initial {settings.initial:g} and 1, but are {list(budgets)}.")
    size, labelled = sum(lengths), initial_set(lengths, settings, seed)
    initial = len(labelled)
    steps = np.arange(settings.initial, min(max(budgets), settings.stepped_until), settings.step)
    for target in sorted({frames_in(share, size) for share in [*steps, *budgets]}):
        rng = np.random.default_rng([seed, target])  # so that a round does not depend on what else was asked for
        if sampler.afresh:
            labelled = labelled[:0]
        if count := target - len(labelled):
            if sampler.needs_clues and outcome is None:
                outcome = environment.start(labelled)
            elif sampler.needs_clues and outcome and len(labelled) > initial:
                outcome = environment.refit(labelled, outcome)
            picks = sampler.pick(lengths, labelled, outcome.clues if outcome else None, count, rng)
            labelled = np.union1d(labelled, picks)
        yield from ((budget, labelled) for budget in sorted(budgets) if frames_in(budget, size) == target)
