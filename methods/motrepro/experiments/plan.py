"""The jobs that track with an experiment's models, and measure them."""

from collections.abc import Callable, Iterable
from typing import Any

from motrepro.errors import InputError
from motrepro.experiments.active_plan import ActivePlan
from motrepro.experiments.job import Job
from motrepro.experiments.model_plan import ModelPlan
from motrepro.experiments.settings import Experiment
from motrepro.experiments.sources import Sources


class Plan:
    """detect → embed → track → score, with the other measures branching off. A job covers all seeds and folds.

    `usual` is the split's experiment, before the row's changes. `teacher` plans the split that policies learn on.
    """

    def __init__(
        self, label: str, experiment: Experiment, usual: Experiment, sources: Sources, teacher: Callable[[], ModelPlan]
    ) -> None:
        self.experiment, self.models, folds = experiment, ModelPlan(label, experiment, sources), sources.folds
        self.trained_on = sorted({name for fold in folds for name in fold.train})
        self.evaluated = sorted({name for fold in folds for name in fold.evaluate})
        if not all(fold.evaluate for fold in folds):
            raise InputError(f"{label}: a fold of its split has no videos to evaluate on.")
        self.job, self.labelling = self.models.job, self.models.labelling
        self.active = ActivePlan(self.models, teacher) if experiment.active.sampler else None
        self._detects = experiment.detector.mode != "given"
        # A control trains no embedding, so it takes the detections of the usual jointly trained network.
        learning = {"embedding": "trained", "training": usual.training, "labelling": usual.labelling}
        detecting = experiment if experiment.embedding == "trained" else experiment.model_copy(update=learning)
        self._detectors = ModelPlan(label, detecting, sources)
        # Where nothing is random, one seed gives what any other would.
        seeded = experiment.embedding in ("trained", "untrained", "perfect") or experiment.tracker.random_flags
        seeds = list(experiment.seeds) if seeded or self._detects else [0]
        self.runs: dict[str, Any] = {"seeds": seeds, "folds": [one.plain() for one in folds]}

    def score(self) -> Job:
        if self.active:
            return self.active.budget()
        low = self.experiment.low_frame_rate
        settings = self.runs | {"low_frame_rate_step": low and low.step}
        return self.job("score", settings, {"track": self.track()}, truth=self.evaluated)

    def submit(self) -> Job:
        return self.job("submit", self.runs, {"track": self.track()}, frames=self.evaluated)

    def track(self) -> Job:
        experiment, (needs, given) = self.experiment, self._detections()
        settings = self.runs | self._tracking()
        settings["low_frame_rate"] = experiment.low_frame_rate and experiment.low_frame_rate.plain()
        if self._embedding != "none":
            truth = self.evaluated if self._embedding == "perfect" else []
            needs = needs | {"embed": self.with_embeddings("embed", {}, needs, truth=truth, detections=given)}
        frames = self.evaluated if self._detects or experiment.camera_motion else []
        return self.job("track", settings, needs, detections=given, frames=frames)

    def detect(self) -> Job:
        settings, networks = self.runs | {"nms": self.experiment.detector.nms}, self._detectors.networks(False)
        return self.models.running(
            self.experiment.detector.network, "detect", self.evaluated, settings, networks, frames=self.evaluated
        )

    def probe(self) -> Job | None:
        if self.experiment.embedding == "none":
            return None
        return self.with_embeddings("probe", self.labelling, truth=self.trained_on + self.evaluated)

    def associations(self) -> Job:
        return self.with_embeddings("associations", self.labelling, truth=self.evaluated)

    def warp(self) -> Job | None:
        experiment = self.experiment
        if experiment.embedding != "trained" or experiment.detector.shares_trunk:
            return None
        settings = {"backbone": experiment.backbone.plain(), "training": experiment.training.plain()}
        return self.with_embeddings("warp", settings, truth=self.evaluated, frames=self.evaluated)

    def speed(self) -> Job | None:
        experiment, timed = self.experiment, {"timed_steps": self.experiment.timed_steps}
        if experiment.embedding != "trained":
            return None
        if experiment.detector.shares_trunk:
            return self.models.joint(1, experiment.seeds[0], "joint_speed", seeds=list(experiment.seeds), **timed)
        return self.models.on_cached_maps("speed", 1, timed, from_pixels=True)

    def tracking_speed(self) -> Job | None:
        """For rows whose every part runs from pixels."""
        experiment, kind = self.experiment, self._embedding
        if not experiment.detector.shares_trunk or kind not in ("trained", "crops", "none"):
            return None
        settings = self.runs | self._tracking() | self.models.compute | {"embedding": kind}
        settings |= {"timed_frames": experiment.timed_frames, "nms": experiment.detector.nms}
        settings |= {"backbone": experiment.backbone.plain(), "crops": experiment.crops.plain()}
        networks = self._detectors.networks(with_head=kind == "trained")
        return self.job("tracking_speed", settings, networks, frames=self.runs["folds"][0]["evaluate"][:1])

    def with_embeddings(
        self, stage: str, settings: dict[str, Any], needs: dict[str, Job] | None = None, **reads: Iterable[str]
    ) -> Job:
        """A job that can call motrepro.experiments.embedders.embedder."""
        experiment, models, kind, needs = self.experiment, self.models, self.experiment.embedding, dict(needs or {})
        settings = self.runs | {"embedding": kind} | settings
        videos = sorted({*self.evaluated, *reads.get("truth", [])})
        if kind in ("trained", "untrained") and experiment.detector.shares_trunk:
            return models.running(
                experiment.detector.network, stage, videos, settings, needs | models.networks(with_head=True), **reads
            )
        if kind == "crops":
            settings |= {"crops": experiment.crops.plain()} | models.compute
            reads["frames"] = videos
        elif kind != "perfect":
            needs |= models.features(self.trained_on + self.evaluated)
        if kind in ("trained", "untrained"):
            needs |= {f"train:{fold}": models.head(fold) for fold in range(1, len(self.runs["folds"]) + 1)}
        if kind == "pooled":
            reads["truth"] = [*reads.get("truth", []), *self.trained_on]
        return self.job(stage, settings, needs, **reads)

    @property
    def _embedding(self) -> str:
        """The kind that the tracker is given."""
        return self.experiment.embedding if self.experiment.tracker.takes_embeddings else "none"

    def _detections(self) -> tuple[dict[str, Job], list[str]]:
        """The job that makes them, or else the videos whose files give them."""
        return ({"detect": self.detect()}, []) if self._detects else ({}, self.evaluated)

    def _tracking(self) -> dict[str, Any]:
        experiment = self.experiment
        return {
            "tracker": experiment.tracker.plain(),
            "video_trackers": experiment.video_trackers,
            "camera_motion": experiment.camera_motion,
            "by_objectness": experiment.detector.objectness_alone and experiment.tracker.name == "u2mot",
        }
