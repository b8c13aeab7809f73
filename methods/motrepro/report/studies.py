"""The study that the config chooses, with the user's overrides."""

import json
from collections.abc import Iterable, Mapping
from functools import cache, reduce
from pathlib import Path
from typing import Any

from motrepro.errors import InputError, unknown
from motrepro.experiments.planning.active import POLICY_SPLIT
from motrepro.experiments.planning.models import ModelPlan
from motrepro.experiments.planning.plan import Plan
from motrepro.experiments.planning.sources import Sources
from motrepro.experiments.settings import Experiment, Study
from motrepro.experiments.splits import Split
from motrepro.report.config import Config
from motrepro.settings import overridden
from motrepro.yaml_files import read_yaml


class ChosenStudy:
    def __init__(self, folder: Path, config: Mapping[str, object]) -> None:
        self.config = Config.parse(config, "config")
        self.name, files = self.config.study, {path.stem: path for path in folder.glob("*.yaml")}
        if self.name not in files:
            raise unknown("study", self.name, files)
        # What is redrawn from the reference is kept apart from the user's own results, and says what it is.
        self.folder_name = f"{self.name}-reference" if self.config.reference else self.name
        self.title = f"{self.name}, redrawn from the reference" if self.config.reference else self.name
        if self.config.reference and (idle := sorted({"data", "settings", "tables", "server_scores"} & config.keys())):
            raise InputError(
                f"the option reference redraws stored scores, which {idle[0]} cannot change. Leave one out."
            )
        self.work, self.root = Path("work") / self.folder_name, Path(self.config.data).expanduser()
        self._study = Study.parse(_read_study(files[self.name]), str(files[self.name]))
        self.papers_model = self._study.papers_model
        self.experiment = Experiment.parse(overridden(self._study.settings, self.config.settings), "settings")
        self.data = self.experiment.data
        if "data" in config and not (self.data.folders or self.data.sets):
            raise InputError(f"the study {self.name} draws its videos and reads no data. Choose the study sample.")
        self._usual = cache(lambda split: self._experiment(split, {}, f"split_settings.{split}"))
        self._sources: dict[str, Sources] = {}

    def split(self, name: str, source: str) -> Split | None:
        """None for one that this study does without."""
        if name not in self.data.splits:
            raise InputError(f"{source}: {unknown('split', name, self.data.splits)}")
        return self.data.splits[name]

    def row(self, split: str, changes: Mapping[str, object], source: str) -> Experiment:
        if fixed := {"data", "seeds"} & changes.keys():
            raise InputError(f"{source}: rows are paired, so none can have its own {fixed.pop()}.")
        experiment = self._experiment(split, changes, source)
        if experiment.own.tracks and "tracker" in changes:
            raise InputError(f"{source}: tracker sets up one of ours, and this row has its own. Leave one out.")
        return experiment

    def plan(self, label: str, split: str, experiment: Experiment) -> Plan:
        """This looks for the data."""
        return Plan(label, experiment, self._usual(split), self._sources_of(split), self._teacher)

    def description(self, split: str, others: Iterable[str], edits: Mapping[str, object]) -> dict[str, Any]:
        """What every table and figure says of its origin. `edits` are what the config changes of it alone."""
        overrides = self.config.settings | dict(edits)
        own = self._sources_of(split).split
        return {
            "name": self.name,
            "model": own.model or self._study.model,
            "deviations": list(self._study.deviations if own.deviations is None else own.deviations),
            "overrides": json.dumps(overrides, ensure_ascii=False, default=str) if overrides else None,
            "drawn": any(name in self.data.scenes for fold in own.folds for name in fold.evaluate),
            **self._extent(split),
            "other_splits": {name: self.data.splits[name] and self._extent(name) for name in others},
        }

    def _teacher(self) -> ModelPlan:
        self.split(POLICY_SPLIT, "data.splits")
        return ModelPlan("policy", self._usual(POLICY_SPLIT), self._sources_of(POLICY_SPLIT))

    def _extent(self, split: str) -> dict[str, Any]:
        sources = self._sources_of(split)
        return {
            "data": sources.split.description,
            "seeds": len(self._usual(split).seeds),
            "folds": len(sources.folds),
            "videos": len({name for fold in sources.folds for name in fold.evaluate}),
        }

    def _sources_of(self, name: str) -> Sources:
        if (split := self.data.splits[name]) is None:
            raise InputError(f"the study {self.name} has no split {name!r}.")
        return self._sources.setdefault(name, Sources(self.work, self.root, self.data, split))

    def _experiment(self, split: str, changes: Mapping[str, object], source: str) -> Experiment:
        """Settings are the study's, then the split's, then the user's, then the row's `changes`."""
        layers = (self._study.split_settings.get(split, {}), self.config.settings, changes, {"data": self.data})
        return Experiment.parse(reduce(overridden, layers, self._study.settings), source)


def _read_study(path: Path) -> dict[str, object]:
    """A study may start from another's file, which `extends` names."""
    study = read_yaml(path)
    if "extends" not in study:
        return study
    return overridden(_read_study(path.with_stem(str(study.pop("extends")))), study)
