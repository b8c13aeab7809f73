"""How a row of HD-AMOT's tables picks its frames."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from motrepro.hdamot.settings import HdamotSettings, PositiveShare, Variant
from motrepro.hdamot.tracker_settings import OneStageSettings
from motrepro.settings import Settings

SamplerName = Literal["hdamot", "untrained", "random", "uniform", "entropy", "core_set", "all_labels"]


class ActiveSettings(Settings):
    sampler: SamplerName | None = None  # None for a row that trains on every frame, as U2MOT's do
    budget: PositiveShare = 0.2  # of the pool's frames
    # Whether the row's job also measures the other budgets, so that the rows of a curve share it.
    curve: bool = False
    budgets: tuple[PositiveShare, ...] = (0.1, 0.2, 0.5)
    variant: Variant = Variant()
    # The policies that share transitions: each K at the usual reward share, and each share at the usual K.
    parts: tuple[int, ...] = (0, 4, 9, 16, 25)
    reward_shares: tuple[Annotated[float, Field(gt=0, lt=1)], ...] = (0.05, 0.1, 0.15, 0.2)
    policy_pool_step: PositiveInt = 1  # while a policy learns, only every n-th frame can be picked
    hdamot: HdamotSettings = HdamotSettings()
    one_stage: OneStageSettings = OneStageSettings()

    @property
    def variants(self) -> list[Variant]:
        each = [*(Variant(parts=k) for k in self.parts), *(Variant(reward_share=s) for s in self.reward_shares)]
        return list(dict.fromkeys(each))

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.variant not in self.variants:
            raise ValueError("variant must be among those that parts and reward_shares give")
        if self.curve and self.budget not in self.budgets:
            raise ValueError(f"a curve's budget must be among budgets, but is {self.budget:g}")
        if min(self.budget, *self.budgets) < self.hdamot.budget.initial:
            raise ValueError(f"no budget can be below the initial {self.hdamot.budget.initial:g}")
        return self
