"""What the Snakefile asks: from its config and the files in workflow/, the job and the outputs of each target."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from motrepro.errors import InputError
from motrepro.experiments.job import Job
from motrepro.experiments.plan import Plan
from motrepro.experiments.sources import Undownloaded, forget_data
from motrepro.hdamot.settings import Variant
from motrepro.report.figures.definition import FigureDefinition, figure_job
from motrepro.report.studies import ChosenStudy, read_yaml
from motrepro.report.tables.definition import TableDefinition, archive_ending

_TABLE_ENDINGS = (".csv", ".md", ".tex", ".runs.jsonl", ".provenance.jsonl")


def policy_ending(variant: Variant, seed: int) -> str:
    return f".policies/K{variant.parts}-R{100 * variant.reward_share:g}-seed{seed}.pt"


class Target:
    """A target whose data is missing keeps the error for when it is asked for: another may not need that data."""

    def __init__(self, outputs: list[str], plan: Callable[[], Job]) -> None:
        self.outputs, self._plan = outputs, plan
        self.planned = self.attempt()

    def attempt(self) -> Job | InputError:
        try:
            return self._plan()
        except InputError as error:
            return error

    @property
    def job(self) -> Job:
        if isinstance(self.planned, InputError):
            raise self.planned
        return self.planned

    @property
    def records(self) -> list[str]:
        return [self.planned.record] if isinstance(self.planned, Job) else []

    @property
    def undownloaded(self) -> str | None:
        return self.planned.name if isinstance(self.planned, Undownloaded) else None


class Targets:
    """Making this validates every setting of every target."""

    def __init__(self, workflow: Path, config: Mapping[str, object]) -> None:
        self.study = ChosenStudy(workflow / "studies", config)
        self.work = self.study.work
        self.tables = {path.stem: self._table(path) for path in sorted((workflow / "tables").glob("*.yaml"))}
        self.figures = {path.stem: self._figure(path) for path in sorted((workflow / "figures").glob("*.yaml"))}
        self._jobs: dict[str, Job] = {}
        for target in (self.tables | self.figures).values():
            self._register(target)

    def job(self, stage: str, wildcards: Mapping[str, str]) -> Job:
        return self._jobs[str(self.work / stage / wildcards["name"] / f"{wildcards['fingerprint']}.json")]

    def jobs_making(self, paths: Iterable[str]) -> list[Job]:
        return [self._jobs[path] for path in paths if path in self._jobs]

    def plan_again(self, target: Target) -> None:
        """After a download. Jobs are named after their data, so they cannot be planned before it."""
        forget_data()
        target.planned = target.attempt()
        self._register(target)

    def _register(self, target: Target) -> None:
        self._jobs |= target.planned.lineage if isinstance(target.planned, Job) else {}

    def _table(self, path: Path) -> Target:
        table = TableDefinition.parse(read_yaml(path), str(path))
        endings, measure = self._measured(table, path, "motrepro.report.tables.job")
        outputs = [self._results(path) + ending for ending in endings]
        return Target(outputs, lambda: self._described(measure(), path, table.plain(), table.splits))

    def _figure(self, path: Path) -> Target:
        figure, stem = FigureDefinition.parse(read_yaml(path), str(path)), f"figures/{self.study.name}/{path.stem}"
        if figure.table:
            endings, draw = self._measured(figure.table, path, figure.module)
        else:
            self.study.split(figure.split, str(path))
            experiment = self.study.row(figure.split, figure.settings, str(path))
            endings, draw = (
                list(figure.result_endings),
                lambda: figure_job(figure, self.study.plan(path.stem, figure.split, experiment)),
            )
        outputs = [f"{stem}.pdf", f"{stem}.png", *(self._results(path) + ending for ending in endings)]
        splits = figure.table.splits if figure.table else [figure.split]
        return Target(outputs, lambda: self._described(draw(), path, figure.plain(), splits, figure=stem))

    def _measured(self, table: TableDefinition, path: Path, module: str) -> tuple[list[str], Callable[[], Job]]:
        """The endings of a table's files, and what plans the job that gathers its rows."""
        splits = {row: self.study.split(table.split_of(row), f"{path}, row {row!r}") for row in table.rows}
        experiments = {
            row: self.study.row(table.split_of(row), table.changes_of(row), f"{path}, row {row!r}")
            for row, split in splits.items()
            if split
        }
        submitted = [row for row, split in splits.items() if split and split.server]
        policies = {
            policy_ending(one.active.variant, seed): [f"score:{row}", seed]
            for row, one in experiments.items()
            if one.active.sampler == "hdamot"
            for seed in one.seeds
        }

        def plan() -> Job:
            plans = {row: self.study.plan(row, table.split_of(row), one) for row, one in experiments.items()}
            jobs = {
                f"{stage}:{row}": getattr(Plan, stage)(plan)
                for row, plan in plans.items()
                for stage in (["submit"] if row in submitted else table.stages_of(row))
            }
            needs = {key: job for key, job in jobs.items() if job}
            settings: dict[str, Any] = {"measured": [key for key in needs if not key.startswith("submit:")]}
            settings |= {"policies": policies} if policies else {}
            if submitted:
                settings |= {"submitted": submitted, "server_scores": self.study.config.server_scores}
            return Job(self.work, "table", path.stem, settings, needs, own_module=module)

        return [*_TABLE_ENDINGS, *map(archive_ending, submitted), *policies], plan

    def _described(self, job: Job, path: Path, definition: dict[str, Any], splits: list[str], **further: str) -> Job:
        settings = {
            "definition": definition,
            "study": self.study.description(splits[0], splits[1:]),
            "results": self._results(path),
            "records": sorted({record for need in job.needs.values() for record in need.lineage}),
        }
        return replace(job, settings=job.settings | settings | further, fixed_name=path.stem)

    def _results(self, path: Path) -> str:
        return f"results/{self.study.name}/{path.stem}"
