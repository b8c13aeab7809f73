"""The jobs that one experiment takes. Each is given only the settings and files that can change its result."""

from collections.abc import Iterable, Sequence
from typing import Any

from motrepro.experiments.job import Job
from motrepro.experiments.settings import Experiment, Fold
from motrepro.experiments.sources import Sources
from motrepro.settings import Settings


class Plan:
    """features → train → embed → track → score, with `probe` beside the last three.

    One job covers all seeds, and after training all folds, because starting Python and torch takes seconds.
    """

    def __init__(self, label: str, experiment: Experiment, folds: Sequence[Fold], sources: Sources) -> None:
        self._label, self._experiment, self._folds, self._sources = label, experiment, folds, sources
        self._trained_on = sorted({name for fold in folds for name in fold.train})
        self._evaluated = sorted({name for fold in folds for name in fold.evaluate})
        # Without a head, one seed gives what any other would.
        seeded = experiment.embedding in ("trained", "untrained", "perfect")
        self._runs = {"seeds": list(experiment.seeds) if seeded else [0], "folds": [_plain(fold) for fold in folds]}

    def score(self) -> Job:
        settings = self._runs | {"low_frame_rate_step": self._experiment.low_frame_rate.step}
        return self._job("score", settings, {"track": self._track()}, truth=self._evaluated)

    def probe(self) -> Job | None:
        if self._experiment.embedding == "none":
            return None
        settings = self._embedder_settings() | {"labelling": _plain(self._experiment.labelling.in_effect())}
        return self._job("probe", settings, self._embedder_needs(), truth=self._trained_on + self._evaluated)

    def _track(self) -> Job:
        experiment = self._experiment
        settings = self._runs | self._score_ranges()
        settings |= {"tracker": _plain(experiment.tracker), "low_frame_rate": _plain(experiment.low_frame_rate)}
        uses_appearance = experiment.embedding != "none" and experiment.tracker.name != "bytetrack"
        return self._job(
            "track", settings, {"embed": self._embed()} if uses_appearance else {}, detections=self._evaluated
        )

    def _embed(self) -> Job:
        truth = {"pooled": self._trained_on, "perfect": self._evaluated}.get(self._experiment.embedding, [])
        settings = self._embedder_settings() | self._score_ranges()
        return self._job("embed", settings, self._embedder_needs(), truth=truth, detections=self._evaluated)

    def _embedder_settings(self) -> dict[str, Any]:
        return self._runs | {"embedding": self._experiment.embedding}

    def _embedder_needs(self) -> dict[str, Job]:
        kind = self._experiment.embedding
        needs = {} if kind == "perfect" else self._features(self._trained_on + self._evaluated)
        if kind in ("trained", "untrained"):
            needs |= {f"train:{number}": self._train(number, fold) for number, fold in enumerate(self._folds, 1)}
        return needs

    def _train(self, number: int, fold: Fold) -> Job:
        experiment = self._experiment
        settings = {"videos": list(fold.train), "seeds": list(experiment.seeds), "head": _plain(experiment.head)}
        if experiment.embedding == "trained":
            settings["training"] = _plain(experiment.training)
            if experiment.training.identities == "pseudo":
                settings["labelling"] = _plain(experiment.labelling.in_effect())
        label = f"{self._label}, fold {number}"
        return self._sources.job("train", label, settings, self._features(fold.train), truth=fold.train)

    def _features(self, names: Iterable[str]) -> dict[str, Job]:
        backbone = _plain(self._experiment.backbone)
        return {
            f"features:{name}": self._sources.job(
                "features", name, {"video": name, "backbone": backbone}, {}, frames=[name]
            )
            for name in names
        }

    def _score_ranges(self) -> dict[str, Any]:
        ranges = self._experiment.data.score_ranges
        return {"score_ranges": {name: list(ranges[name]) for name in self._evaluated if name in ranges}}

    def _job(self, stage: str, settings: dict[str, Any], needs: dict[str, Job], **reads: Iterable[str]) -> Job:
        return self._sources.job(stage, self._label, settings, needs, **reads)


def _plain(settings: Settings) -> Any:
    return settings.model_dump(mode="json")
