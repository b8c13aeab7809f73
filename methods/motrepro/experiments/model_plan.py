"""The jobs that make an experiment's models. Each is given only the settings and files that can change its result."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from motrepro.errors import InputError
from motrepro.experiments.job import Job
from motrepro.experiments.settings import Experiment
from motrepro.experiments.sources import Sources
from motrepro.u2mot.settings import MethodSettings


class ModelPlan:
    """A head on cached maps is one job for all seeds, as starting torch takes seconds. A network is a job a seed."""

    def __init__(self, label: str, experiment: Experiment, sources: Sources) -> None:
        self._label, self.experiment, self._sources = label, experiment, sources
        self.labelling = {"labelling": experiment.labelling.in_effect().plain()}
        self.compute = {"compute": experiment.compute.plain()}

    def job(self, stage: str, settings: dict[str, Any], needs: dict[str, Job], **reads: Iterable[str]) -> Job:
        return self._sources.job(stage, self._label, settings | self._sources.split.scope(), needs, **reads)

    def features(self, names: Iterable[str]) -> dict[str, Job]:
        backbone = self.experiment.backbone.plain()
        return {
            f"features:{name}": self._sources.job(
                "features", name, {"video": name, "backbone": backbone}, {}, frames=[name]
            )
            for name in names
        }

    def head(self, fold: int) -> Job:
        return self.on_cached_maps("train_with_gan" if self._with_gan else "train", fold, {}, self._with_gan)

    def on_cached_maps(self, stage: str, fold: int, settings: dict[str, Any], from_pixels: bool) -> Job:
        experiment, videos = self.experiment, self.training_videos(fold)
        settings, needs = settings | self._learner(fold), self.features(videos)
        if experiment.embedding == "trained":
            settings |= {"training": experiment.training.plain()} | self._labelling_if_used
        if from_pixels:
            settings["backbone"] = experiment.backbone.plain()
            needs |= {"gan": self.gan(fold)} if self._with_gan else {}
        job = self.job(stage, settings, needs, truth=videos, frames=videos if from_pixels else [])
        return replace(job, label=f"{self._label}, fold {fold}")

    def gan(self, fold: int) -> Job:
        experiment, videos = self.experiment, self.training_videos(fold)
        settings = self._learner(fold) | self.labelling | self.compute
        settings |= {"fd_gan": experiment.fd_gan.plain(), "input_size": list(experiment.backbone.input_size)}
        return self.job("gan", settings, self.features(videos), truth=videos, frames=videos)

    def networks(self, with_head: bool) -> dict[str, Job]:
        """Every run's network. Freezing a detector does not change it, so its detections come from the one before."""
        make = self.joint if with_head or self.experiment.detector.mode == "joint" else self.detector
        folds = range(1, len(self._sources.folds) + 1)
        return {f"network:{fold}:{seed}": make(fold, seed) for fold in folds for seed in self.experiment.seeds}

    def detector(self, fold: int, seed: int) -> Job:
        return self._network("detector", fold, seed, {}, {})

    def joint(self, fold: int, seed: int, stage: str = "joint", **further: Any) -> Job:
        """A network with a ReID head. The control `untrained` keeps its initial weights."""
        experiment, needs = self.experiment, {}
        settings = {"head": experiment.head.plain(), **further}
        if experiment.embedding != "untrained":
            method = {name: value for name, value in experiment.training.plain().items() if name in _METHOD}
            settings |= {"method": method} | self._labelling_if_used
        if self._with_gan:
            if experiment.detector.network.backbone == "cached":
                raise InputError(f"{self._label}: FD-GAN paints pixels, so a whole network needs the backbone darknet.")
            needs["gan"] = self.gan(fold)
        if experiment.detector.mode == "frozen":
            needs["detector"] = self.detector(fold, seed)
        return self._network(stage, fold, seed, settings, needs)

    def running_network(
        self, stage: str, videos: list[str], settings: dict[str, Any], needs: dict[str, Job], **reads: Iterable[str]
    ) -> Job:
        """A job that puts these videos through a network."""
        if self.experiment.detector.network.backbone == "cached":
            needs = needs | self.features(videos)
        else:
            reads["frames"] = [*reads.get("frames", []), *videos]
        return self.job(stage, settings | self.compute, needs, **reads)

    def training_videos(self, fold: int) -> list[str]:
        if not (videos := self._sources.folds[fold - 1].train):
            raise InputError(f"{self._label} trains a model, but its split has no training videos.")
        return list(videos)

    def _network(self, stage: str, fold: int, seed: int, settings: dict[str, Any], needs: dict[str, Job]) -> Job:
        detector, sources, videos = self.experiment.detector, self._sources, self.training_videos(fold)
        network, paths = detector.network, {}
        if start := detector.start:
            self._check_unseen(start.trained_on)
            network = network.model_copy(update={"pixels": "bgr" if start.trained_on == "COCO" else "normalised"})
            settings["start"], paths["checkpoint"] = start.trained_on, start.checkpoint
        for name in (stills := list(sources.split.stills)):
            if network.backbone == "cached":
                raise InputError(f"{self._label}: training on still images needs the backbone darknet.")
            paths |= {f"{name} {part}": path for part, path in sources.data.stills[name].plain().items()}
        settings |= {"videos": videos, "stills": stills, "seed": seed}
        settings |= {"network": network.plain(), "recipe": detector.training.plain()}
        job = sources.reading(self.running_network(stage, videos, settings, needs, truth=videos), paths)
        return replace(job, label=f"{self._label}, fold {fold}, seed {seed}")

    def _check_unseen(self, trained_on: str) -> None:
        split = self._sources.split
        if not (trained_on == "COCO" or split.server or (trained_on == "first halves" and split.halves)):
            raise InputError(
                f"{self._label}: detector.start was trained on {trained_on}, so it has seen frames that this split "
                "holds out. Start from COCO's checkpoint."
            )

    def _learner(self, fold: int) -> dict[str, Any]:
        experiment = self.experiment
        return {"videos": self.training_videos(fold), "seeds": list(experiment.seeds), "head": experiment.head.plain()}

    @property
    def _with_gan(self) -> bool:
        return self.experiment.embedding == "trained" and self.experiment.training.augmenter == "fd_gan"

    @property
    def _labelling_if_used(self) -> dict[str, Any]:
        return self.labelling if self.experiment.training.identities == "pseudo" else {}


_METHOD = MethodSettings.model_fields.keys()
