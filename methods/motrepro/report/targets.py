"""What the Snakefile asks: from its config and the files in workflow/, the jobs behind each target."""

import json
from collections.abc import Mapping
from pathlib import Path

import yaml
from pydantic import Field

from motrepro.errors import InputError, unknown
from motrepro.experiments.job import Job
from motrepro.experiments.plan import Plan
from motrepro.experiments.settings import Experiment, Study
from motrepro.experiments.sources import Sources
from motrepro.files import read_text
from motrepro.report.definition import METRICS, TableDefinition
from motrepro.settings import Settings, overridden

TABLE_ENDINGS = (".csv", ".md", ".tex", ".runs.jsonl", ".provenance.jsonl")


class Config(Settings):
    """What `--config` and `--configfile` can set."""

    study: str = "demo"
    data: str = Field("data", coerce_numbers_to_str=True)
    settings: dict[str, object] = {}  # overrides of the study's


class Targets:
    """Every setting is validated, and every input file found, when this is made."""

    def __init__(self, workflow: Path, config: Mapping[str, object]) -> None:
        self._config = Config.parse(config, "config")
        studies = {path.stem: path for path in (workflow / "studies").glob("*.yaml")}
        if self._config.study not in studies:
            raise unknown("study", self._config.study, studies)
        self._study = Study.parse(_read_study(studies[self._config.study]), str(studies[self._config.study]))
        self._settings = overridden(self._study.settings, self._config.settings)
        self._base = Experiment.parse(self._settings, "settings")
        if "data" in config and not self._base.data.folders:
            raise InputError(f"the study {self._config.study} draws its videos and reads no data. Add study=sample.")

        self.work = Path("work") / self._config.study
        self.tables = {path.stem: self._table(path) for path in sorted((workflow / "tables").glob("*.yaml"))}
        self.jobs = {record: job for table in self.tables.values() for record, job in table.lineage().items()}

    def outputs(self, target: str) -> list[str]:
        return [f"{self._stem(target)}{ending}" for ending in TABLE_ENDINGS]

    def job(self, stage: str, wildcards: Mapping[str, str]) -> Job:
        return self.jobs[str(self.work / stage / wildcards["name"] / f"{wildcards['fingerprint']}.json")]

    def _stem(self, target: str) -> str:
        return f"results/{self._config.study}/{target}"

    def _table(self, path: Path) -> Job:
        table = TableDefinition.parse(_read_yaml(path), str(path))
        folds = getattr(self._base.data, table.folds)
        measures = {METRICS[metric][0] for metric in table.metrics}
        needs: dict[str, Job] = {}
        measured_by = {}
        for row, overrides in table.rows.items():
            if fixed := {"data", "seeds"} & overrides.keys():
                raise InputError(f"{path}, row {row!r}: rows are paired, so none can have its own {fixed.pop()}.")
            experiment = Experiment.parse(overridden(self._settings, overrides), f"{path}, row {row!r}")
            plan = Plan(
                row, experiment, folds, Sources(self.work, Path(self._config.data).expanduser(), experiment.data)
            )
            jobs = {
                f"score:{row}": plan.score() if measures & {"tracking", "low frame rate"} else None,
                f"probe:{row}": plan.probe() if measures & {"retrieval", "links"} else None,
            }
            needs |= {key: job for key, job in jobs.items() if job}
            measured_by[row] = [key for key in jobs if key in needs]

        study = self._study.model_dump(mode="json", exclude={"format", "settings"}) | {
            "name": self._config.study,
            "overrides": json.dumps(self._config.settings, ensure_ascii=False) if self._config.settings else None,
            "drawn": bool(self._base.data.scenes),
            "seeds": len(self._base.seeds),
            "folds": len(folds),
            "videos": len({name for fold in folds for name in fold.evaluate}),
        }
        settings = {
            "table": table.model_dump(mode="json"),
            "order": list(table.rows),  # a digest does not see the order of a mapping
            "study": study,
            "stem": self._stem(path.stem),
            "measured_by": measured_by,
            "records": sorted({record for job in needs.values() for record in job.lineage()}),
        }
        return Job(self.work, "table", path.stem, settings, needs, fixed_name=path.stem)


def _read_study(path: Path) -> dict[str, object]:
    """A study may start from another's file, which `extends` names."""
    study = _read_yaml(path)
    if "extends" not in study:
        return study
    return overridden(_read_study(path.with_stem(str(study.pop("extends")))), study)


def _read_yaml(path: Path) -> dict[str, object]:
    try:
        content = yaml.safe_load(read_text(path))
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold names with values.")
    return content
