"""The jobs of a row that picks its frames: transitions → policy → label → budget, from a shared first round."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from motrepro.errors import InputError
from motrepro.experiments.job import Job
from motrepro.experiments.planning.models import ModelPlan

POLICY_SPLIT = "policy"
_WITHOUT_CLUES = ("random", "uniform", "all_labels")


class ActivePlan:
    """`teacher` plans the split that policies learn on. A policy is the same for every pool that it is used on."""

    def __init__(self, models: ModelPlan, teacher: Callable[[], ModelPlan]) -> None:
        self._models, self._teacher, self._active = models, teacher, models.experiment.active

    def budget(self) -> Job:
        """Gathers the seeds' counts at the row's budget."""
        seeds, active = self._models.experiment.seeds, self._active
        needs = {f"label:{seed}": self.label(seed) for seed in seeds}
        if active.sampler == "hdamot":
            needs["policy"] = self.policy()
        return self._models.job("budget", {"seeds": list(seeds), "budget": active.budget}, needs)

    def label(self, seed: int) -> Job:
        models, active = self._models, self._active
        if len(models.sources.folds) != 1:
            raise InputError(f"{models.label}: a pool's split must have one fold.")
        [fold] = models.sources.folds
        settings: dict[str, Any] = {"rounds": active.hdamot.budget.plain(), "clues": active.hdamot.clues.plain()}
        needs = {}
        if active.sampler not in _WITHOUT_CLUES:
            parts = sorted({one.parts for one in active.variants})
            needs["first_round"] = _with_tracker(models, "first_round", seed, settings | {"parts": parts}, {}, [])
        budgets = list(active.budgets) if active.curve else [active.budget]
        settings |= {"sampler": active.sampler, "budgets": budgets, "evaluate": list(fold.evaluate)}
        if active.sampler == "untrained":
            settings |= {"variant": active.variant.plain(), "hdamot": active.hdamot.plain()}
        elif active.sampler == "hdamot":
            self._check_apart()
            needs["policy"] = self.policy()
        return _with_tracker(models, "label", seed, settings, needs, list(fold.evaluate))

    def policy(self) -> Job:
        teacher = self._teacher()
        active, seeds = teacher.experiment.active, self._models.experiment.seeds
        collecting = {"variants": [one.plain() for one in active.variants], "pool_step": active.policy_pool_step}
        collecting["hdamot"] = active.hdamot.plain()
        needs = {
            f"transitions:{seed}": _with_tracker(teacher, "transitions", seed, collecting, {}, []) for seed in seeds
        }
        fitting = {"fitting": self._active.hdamot.fitting.plain(), "network": self._active.hdamot.network.plain()}
        settings = {
            "seeds": list(seeds),
            "variant": self._active.variant.plain(),
            "hdamot": active.hdamot.plain() | fitting,
        }
        return replace(teacher.job("policy", settings, needs), label=self._models.label)

    def _check_apart(self) -> None:
        [fold] = self._models.sources.folds
        if seen := sorted(set(self._teacher().training_videos(1)) & {*fold.train, *fold.evaluate}):
            raise InputError(f"{self._models.label}: the policy learns on {seen[0]}, whose labels it must not see.")


def _with_tracker(
    models: ModelPlan, stage: str, seed: int, settings: dict[str, Any], needs: dict[str, Job], evaluated: list[str]
) -> Job:
    experiment = models.experiment
    one_stage = experiment.active.one_stage
    settings = settings | {"one_stage": one_stage.plain(), "head": one_stage.head.plain()}
    settings |= {"tracker": experiment.tracker.plain(), "video_trackers": {}, "camera_motion": False}
    return models.network(stage, 1, seed, one_stage.network, settings, needs, evaluated)
