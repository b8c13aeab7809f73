"""The study that the config chooses, with the user's overrides."""

import json
from collections.abc import Mapping
from functools import reduce
from pathlib import Path
from typing import Any

import yaml
from pydantic import Field

from motrepro.errors import InputError, unknown
from motrepro.experiments.plan import Plan
from motrepro.experiments.settings import Experiment, Study
from motrepro.experiments.sources import Sources
from motrepro.files import read_text
from motrepro.settings import Settings, overridden


class Config(Settings):
    """What `--config` and `--configfile` can set."""

    study: str = "demo"
    data: str = Field("data", coerce_numbers_to_str=True)
    settings: dict[str, object] = {}  # overrides of the study's


class ChosenStudy:
    def __init__(self, folder: Path, config: Mapping[str, object]) -> None:
        self._config = Config.parse(config, "config")
        self.name, files = self._config.study, {path.stem: path for path in folder.glob("*.yaml")}
        if self.name not in files:
            raise unknown("study", self.name, files)
        self.work = Path("work") / self.name
        self._study = Study.parse(_read_study(files[self.name]), str(files[self.name]))
        self.experiment = Experiment.parse(overridden(self._study.settings, self._config.settings), "settings")
        if "data" in config and not self.experiment.data.folders:
            raise InputError(f"the study {self.name} draws its videos and reads no data. Add study=sample.")

    def plan(self, label: str, split: str, changes: Mapping[str, object], source: str) -> Plan:
        """Settings are the study's, then the split's, then the user's, then the row's `changes`."""
        splits = self.experiment.data.splits
        if split not in splits:
            raise InputError(f"{source}: {unknown('split', split, splits)}")
        if fixed := {"data", "seeds"} & changes.keys():
            raise InputError(f"{source}: rows are paired, so none can have its own {fixed.pop()}.")
        layers = (self._study.split_settings.get(split, {}), self._config.settings, changes)
        experiment = Experiment.parse(reduce(overridden, layers, self._study.settings), source)
        root = Path(self._config.data).expanduser()
        return Plan(label, experiment, Sources(self.work, root, experiment.data, splits[split]))

    def description(self, split_name: str) -> dict[str, Any]:
        """What every table and figure says of its origin."""
        split = self.experiment.data.splits[split_name]
        return {
            "name": self.name,
            "data": split.description,
            "model": self._study.model,
            "deviations": list(self._study.deviations),
            "overrides": json.dumps(self._config.settings, ensure_ascii=False) if self._config.settings else None,
            "drawn": bool(self.experiment.data.scenes),
            "seeds": len(self.experiment.seeds),
            "folds": len(split.folds),
            "videos": len({name for fold in split.folds for name in fold.evaluate}),
        }


def read_yaml(path: Path) -> dict[str, object]:
    try:
        content = yaml.safe_load(read_text(path))
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold names with values.")
    return content


def _read_study(path: Path) -> dict[str, object]:
    """A study may start from another's file, which `extends` names."""
    study = read_yaml(path)
    if "extends" not in study:
        return study
    return overridden(_read_study(path.with_stem(str(study.pop("extends")))), study)
