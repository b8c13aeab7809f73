"""What the Snakefile asks: from its config and the files in workflow/, the job and the outputs of each target."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from motrepro.errors import InputError
from motrepro.experiments.job import Job
from motrepro.experiments.plan import Plan
from motrepro.report.figures.definition import FigureDefinition, figure_job
from motrepro.report.studies import ChosenStudy, read_yaml
from motrepro.report.tables.definition import METRICS, TableDefinition

_TABLE_ENDINGS = (".csv", ".md", ".tex", ".runs.jsonl", ".provenance.jsonl")


@dataclass(frozen=True)
class Target:
    """A target whose data is missing keeps the error for when it is asked for: another may not need that data."""

    outputs: list[str]
    planned: Job | InputError

    @property
    def job(self) -> Job:
        if isinstance(self.planned, InputError):
            raise self.planned
        return self.planned

    @property
    def records(self) -> list[str]:
        return [self.planned.record] if isinstance(self.planned, Job) else []


class Targets:
    """Making this validates every setting of every target."""

    def __init__(self, workflow: Path, config: Mapping[str, object]) -> None:
        self.study = ChosenStudy(workflow / "studies", config)
        self.work = self.study.work
        self.tables = {path.stem: self._table(path) for path in sorted((workflow / "tables").glob("*.yaml"))}
        self.figures = {path.stem: self._figure(path) for path in sorted((workflow / "figures").glob("*.yaml"))}
        planned = [target.planned for target in (self.tables | self.figures).values()]
        self._jobs = {record: job for last in planned if isinstance(last, Job) for record, job in last.lineage.items()}

    def job(self, stage: str, wildcards: Mapping[str, str]) -> Job:
        return self._jobs[str(self.work / stage / wildcards["name"] / f"{wildcards['fingerprint']}.json")]

    def jobs_making(self, paths: Iterable[str]) -> list[Job]:
        return [self._jobs[path] for path in paths if path in self._jobs]

    def _table(self, path: Path) -> Target:
        table = TableDefinition.parse(read_yaml(path), str(path))
        plans = {
            row: self.study.plan(row, table.split, changes, f"{path}, row {row!r}")
            for row, changes in table.rows.items()
        }
        stages = dict.fromkeys(METRICS[metric].stage for metric in table.metrics)
        outputs = [self._results(path) + ending for ending in _TABLE_ENDINGS]
        try:
            jobs = {f"{stage}:{row}": getattr(Plan, stage)(plan) for row, plan in plans.items() for stage in stages}
        except InputError as error:
            return Target(outputs, error)
        needs = {key: job for key, job in jobs.items() if job}
        job = Job(
            self.work, "table", path.stem, {"measured": list(needs)}, needs, own_module="motrepro.report.tables.job"
        )
        return Target(outputs, self._described(job, path, table.model_dump(mode="json")))

    def _figure(self, path: Path) -> Target:
        figure = FigureDefinition.parse(read_yaml(path), str(path))
        plan = self.study.plan(path.stem, figure.split, figure.settings, str(path))
        stem = f"figures/{self.study.name}/{path.stem}"
        outputs = [f"{stem}.pdf", f"{stem}.png", *(self._results(path) + ending for ending in figure.result_endings)]
        try:
            job = figure_job(figure, plan)
        except InputError as error:
            return Target(outputs, error)
        job = replace(job, settings=job.settings | {"figure": stem})
        return Target(outputs, self._described(job, path, figure.model_dump(mode="json")))

    def _described(self, job: Job, path: Path, definition: dict[str, Any]) -> Job:
        settings = {
            "definition": definition,
            "study": self.study.description(definition["split"]),
            "results": self._results(path),
            "records": sorted({record for need in job.needs.values() for record in need.lineage}),
        }
        return replace(job, settings=job.settings | settings, fixed_name=path.stem)

    def _results(self, path: Path) -> str:
        return f"results/{self.study.name}/{path.stem}"
