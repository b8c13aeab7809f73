"""The jobs that one experiment takes. Each is given only the settings and files that can change its result."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from motrepro.experiments.job import Job
from motrepro.experiments.settings import Experiment
from motrepro.experiments.sources import Sources
from motrepro.settings import Settings


class Plan:
    """features → train → embed → track → score, with the other measures branching off.

    One job covers all seeds, and after training all folds, because starting Python and torch takes seconds.
    """

    def __init__(self, label: str, experiment: Experiment, sources: Sources) -> None:
        self._label, self._experiment, self._sources, self._folds = label, experiment, sources, sources.split.folds
        self.trained_on = sorted({name for fold in self._folds for name in fold.train})
        self.evaluated = sorted({name for fold in self._folds for name in fold.evaluate})
        # Where nothing is random, one seed gives what any other would.
        seeded = experiment.embedding in ("trained", "untrained", "perfect") or experiment.tracker.random_flags
        self.runs = {"seeds": list(experiment.seeds) if seeded else [0], "folds": [_plain(one) for one in self._folds]}
        self.labelling = {"labelling": _plain(experiment.labelling.in_effect())}
        self.training, self.tracker = _plain(experiment.training), _plain(experiment.tracker)

    def score(self) -> Job:
        settings = self.runs | {"low_frame_rate_step": self._experiment.low_frame_rate.step}
        return self.job("score", settings, {"track": self.track()}, truth=self.evaluated)

    def track(self) -> Job:
        experiment = self._experiment
        settings = self.runs | {"tracker": self.tracker, "low_frame_rate": _plain(experiment.low_frame_rate)}
        if experiment.embedding == "none" or not experiment.tracker.takes_embeddings:
            return self.job("track", settings, {}, detections=self.evaluated)
        truth = self.evaluated if experiment.embedding == "perfect" else []
        embed = self.with_embeddings("embed", {}, truth=truth, detections=self.evaluated)
        return self.job("track", settings, {"embed": embed}, detections=self.evaluated)

    def probe(self) -> Job | None:
        if self._experiment.embedding == "none":
            return None
        return self.with_embeddings("probe", self.labelling, truth=self.trained_on + self.evaluated)

    def associations(self) -> Job:
        return self.with_embeddings("associations", self.labelling, truth=self.evaluated)

    def warp(self) -> Job | None:
        if self._experiment.embedding != "trained":
            return None
        settings = {"backbone": _plain(self._experiment.backbone), "training": self.training}
        return self.with_embeddings("warp", settings, truth=self.evaluated, frames=self.evaluated)

    def speed(self) -> Job | None:
        if self._experiment.embedding != "trained":
            return None
        return self._learning("speed", 1, {"timed_steps": self._experiment.timed_steps}, from_pixels=True)

    def gan(self, fold: int) -> Job:
        experiment, videos = self._experiment, self._folds[fold - 1].train
        settings = self._learner(fold) | self.labelling
        settings |= {"fd_gan": _plain(experiment.fd_gan), "input_size": list(experiment.backbone.input_size)}
        return self.job("gan", settings, self._features(videos), truth=videos, frames=videos)

    def with_embeddings(self, stage: str, settings: dict[str, Any], **reads: Iterable[str]) -> Job:
        """A job that can call motrepro.experiments.embedders.embedder."""
        kind = self._experiment.embedding
        needs = {} if kind == "perfect" else self._features(self.trained_on + self.evaluated)
        if kind in ("trained", "untrained"):
            needs |= {f"train:{fold}": self._train(fold) for fold in range(1, len(self._folds) + 1)}
        if kind == "pooled":
            reads["truth"] = [*reads.get("truth", []), *self.trained_on]
        return self.job(stage, self.runs | {"embedding": kind} | settings, needs, **reads)

    def job(self, stage: str, settings: dict[str, Any], needs: dict[str, Job], **reads: Iterable[str]) -> Job:
        return self._sources.job(stage, self._label, settings | {"halves": self._sources.split.halves}, needs, **reads)

    def _train(self, fold: int) -> Job:
        with_gan = self._experiment.embedding == "trained" and self._experiment.training.augmenter == "fd_gan"
        return self._learning("train_with_gan" if with_gan else "train", fold, {}, from_pixels=with_gan)

    def _learning(self, stage: str, fold: int, settings: dict[str, Any], from_pixels: bool) -> Job:
        experiment, videos = self._experiment, self._folds[fold - 1].train
        settings, needs = settings | self._learner(fold), self._features(videos)
        if experiment.embedding == "trained":
            settings["training"] = self.training
            settings |= self.labelling if experiment.training.identities == "pseudo" else {}
        if from_pixels:
            settings["backbone"] = _plain(experiment.backbone)
            needs |= {"gan": self.gan(fold)} if experiment.training.augmenter == "fd_gan" else {}
        job = self.job(stage, settings, needs, truth=videos, frames=videos if from_pixels else [])
        return replace(job, label=f"{self._label}, fold {fold}")

    def _learner(self, fold: int) -> dict[str, Any]:
        experiment = self._experiment
        return {
            "videos": list(self._folds[fold - 1].train),
            "seeds": list(experiment.seeds),
            "head": _plain(experiment.head),
        }

    def _features(self, names: Iterable[str]) -> dict[str, Job]:
        backbone = _plain(self._experiment.backbone)
        return {
            f"features:{name}": self._sources.job(
                "features", name, {"video": name, "backbone": backbone}, {}, frames=[name]
            )
            for name in names
        }


def _plain(settings: Settings) -> Any:
    return settings.model_dump(mode="json")
