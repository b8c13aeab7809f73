"""The jobs that track with an experiment's models, and measure them."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from motrepro.errors import InputError
from motrepro.experiments.job import Job
from motrepro.experiments.own.finding import varies_by_seed
from motrepro.experiments.own.planning import with_own
from motrepro.experiments.planning.active import ActivePlan
from motrepro.experiments.planning.models import ModelPlan
from motrepro.experiments.planning.sources import Sources
from motrepro.experiments.settings import Experiment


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
        self._own = own = experiment.own
        self._detects = experiment.detector.mode != "given" and not (own.detections or own.results)
        self._low_frame_rate = None if own.results else experiment.low_frame_rate
        # A control trains no embedding, so it takes the detections of the usual jointly trained network.
        learning = {"embedding": "trained", "training": usual.training, "labelling": usual.labelling}
        detecting = experiment if experiment.embedding == "trained" else experiment.model_copy(update=learning)
        self._detectors = ModelPlan(label, detecting, sources)
        # Where nothing is random, one seed gives what any other would.
        seeded = experiment.embedding in ("trained", "untrained", "perfect") and not (own.results or own.embeddings)
        seeded = seeded or experiment.tracker.random_flags or any(map(varies_by_seed, own.folders.values()))
        seeds = list(experiment.seeds) if seeded or self._detects else [0]
        self.runs: dict[str, Any] = {"seeds": seeds, "folds": [one.plain() for one in folds]}

    @property
    def has_fixed_inputs(self) -> bool:
        """Whether its tracks depend on no network and no pixel, and so are the same on every processor."""
        from_pixels = self.active or self._detects or self.experiment.camera_motion or self._own.tracker
        return not from_pixels and self._embedding in ("none", "perfect")

    @property
    def detections_name(self) -> str | None:
        """Equal for rows of one split that are given the same detections. None where that is not known."""
        if self._own.detections:
            return f"own: {self._own.detections}"
        return None if self._own.results or self.active else self.detect().name if self._detects else "given"

    def score(self) -> Job:
        if self.active:
            return self.active.budget()
        low = self._low_frame_rate
        settings = self.runs | {"low_frame_rate_step": low and low.step}
        return self.job("score", settings, {"track": self.track()}, truth=self.evaluated)

    def submit(self) -> Job:
        return self.job("submit", self.runs, {"track": self.track()}, frames=self.evaluated)

    def track(self) -> Job:
        if self._own.results:
            job = self.job("track", self.runs, {}, **self._looking)
            return replace(self._with_own(job, "results"), own_module="motrepro.experiments.stages.own_results")
        (needs, given), low = self._detections(), self._low_frame_rate
        settings = self.runs | self._tracking() | {"low_frame_rate": low and low.plain()}
        looking = self._looking if self._own.detections else {}
        if self._embedding != "none":
            reads = looking | ({"truth": self.evaluated} if self._embedding == "perfect" else {})
            embed = self.with_embeddings("embed", {}, needs, **reads, detections=given)
            needs = needs | {"embed": self._with_own(embed, "detections")}
        reads = looking | ({"frames": self.evaluated} if self._detects or self.experiment.camera_motion else {})
        job = self.job("track", settings, needs, detections=given, **reads)
        return self._with_own(job, "detections", "embeddings", "tracker", "arguments")

    def same_detections(self, other: "Plan") -> Job | None:
        """Compares the user's detections with those of another row, where there are both."""
        if not self._own.detections or other._own.detections or not other.detections_name:
            return None
        (needs, given), runs = other._detections(), other.runs if other._detects else self.runs
        job = self.job("same_detections", runs | other._tracking(), needs, detections=given, **self._looking)
        return self._with_own(job, "detections")

    def detect(self) -> Job:
        settings, networks = self.runs | {"nms": self.experiment.detector.nms}, self._detectors.networks(False)
        return self.models.running(
            self.experiment.detector.network, "detect", self.evaluated, settings, networks, frames=self.evaluated
        )

    def probe(self) -> Job | None:
        if self.experiment.embedding == "none" or self._own.results or self._own.embeddings:
            return None
        return self.with_embeddings("probe", self.labelling, truth=self.trained_on + self.evaluated)

    def associations(self) -> Job:
        return self.with_embeddings("associations", self.labelling, truth=self.evaluated)

    def warp(self) -> Job | None:
        experiment = self.experiment
        if experiment.embedding != "trained" or experiment.detector.shares_trunk or self._own.is_used:
            return None
        settings = {"backbone": experiment.backbone.plain(), "training": experiment.training.plain()}
        return self.with_embeddings("warp", settings, truth=self.evaluated, frames=self.evaluated)

    def speed(self) -> Job | None:
        experiment, timed = self.experiment, {"timed_steps": self.experiment.timed_steps}
        if experiment.embedding != "trained" or self._own.is_used:
            return None
        if experiment.detector.shares_trunk:
            return self.models.joint(1, experiment.seeds[0], "joint_speed", seeds=list(experiment.seeds), **timed)
        return self.models.on_cached_maps("speed", 1, timed, from_pixels=True)

    def tracking_speed(self) -> Job | None:
        """For rows whose every part runs from pixels."""
        experiment, kind = self.experiment, self._embedding
        if not experiment.detector.shares_trunk or kind not in ("trained", "crops", "none") or self._own.is_used:
            return None
        settings = self.runs | self._tracking() | self.models.compute | {"embedding": kind}
        settings |= {"timed_frames": experiment.timed_frames, "nms": experiment.detector.nms}
        settings |= {"backbone": experiment.backbone.plain(), "crops": experiment.crops.plain()}
        networks = self._detectors.networks(with_head=kind == "trained")
        return self.job("tracking_speed", settings, networks, frames=self.runs["folds"][0]["evaluate"][:1])

    def with_embeddings(
        self, stage: str, settings: dict[str, Any], needs: dict[str, Job] | None = None, **reads: Iterable[str]
    ) -> Job:
        """A job that can call motrepro.experiments.running.embedders.embedder."""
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
        """The kind that we make for the tracker."""
        takes = self._own.tracker or self.experiment.tracker.takes_embeddings
        return self.experiment.embedding if takes and not (self._own.embeddings or self._own.results) else "none"

    @property
    def _looking(self) -> dict[str, list[str]]:
        """What tells a job the length of each evaluated video."""
        return {"frames" if self.models.sources.split.server else "truth": self.evaluated}

    def _with_own(self, job: Job, *parts: str) -> Job:
        return with_own(job, self._own, parts, self.models.sources)

    def _detections(self) -> tuple[dict[str, Job], list[str]]:
        """The job that makes them, or else the videos whose files give them."""
        if self._detects:
            return {"detect": self.detect()}, []
        return {}, [] if self._own.detections else self.evaluated

    def _tracking(self) -> dict[str, Any]:
        experiment = self.experiment
        return {
            "tracker": experiment.tracker.plain(),
            "video_trackers": experiment.video_trackers,
            "camera_motion": experiment.camera_motion,
            "by_objectness": experiment.detector.objectness_alone and experiment.tracker.name == "u2mot",
        }
