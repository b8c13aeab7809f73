"""What the Snakefile asks: from its config and the files in workflow/, the job and the outputs of each target."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from motrepro.errors import InputError
from motrepro.experiments.job import Job
from motrepro.experiments.planning.sources import forget_data
from motrepro.report.declared import Declared, declared_targets
from motrepro.report.figures.planning import figure_job
from motrepro.report.references import References
from motrepro.report.stored import read_runs
from motrepro.report.studies import ChosenStudy
from motrepro.report.summaries import Summaries
from motrepro.report.tables.planning import TABLE_ENDINGS, Rows
from motrepro.report.target import Target

_TABLE_MODULE = "motrepro.report.tables.job"


class Targets:
    """Making this validates every setting of every target that the config covers."""

    def __init__(self, workflow: Path, config: Mapping[str, object]) -> None:
        self.study = study = ChosenStudy(workflow / "studies", config)
        self.work, self._references = study.work, References.of(study, workflow.parent)
        declared = declared_targets(workflow, study.config)
        chosen = {name: one for name, one in declared.items() if name in (study.config.only or declared)}
        self.rows = {
            name: Rows(study, one.table, one.source, one.users_rows) for name, one in chosen.items() if one.table
        }
        made = {name: (self._redrawn if study.config.reference else self._run)(one) for name, one in chosen.items()}
        covered = {name: one for name, one in made.items() if not study.config.reference or self._references.has(name)}
        self.tables = {name: one for name, one in covered.items() if not declared[name].figure}
        self.figures = {name: one for name, one in covered.items() if declared[name].figure}
        summaries = Summaries(study, declared, covered, self.rows, self._references).targets(workflow.parent)
        self.named = made | summaries
        self.in_all = {name: summaries[name] for name in ("claims", "report") if summaries[name].sources}
        self._jobs: dict[str, Job] = {}
        self._register()

    def job(self, stage: str, wildcards: Mapping[str, str]) -> Job:
        return self._jobs[str(self.work / stage / wildcards["name"] / f"{wildcards['fingerprint']}.json")]

    def jobs_making(self, paths: Iterable[str]) -> list[Job]:
        return [self._jobs[path] for path in paths if path in self._jobs]

    def plan_again(self) -> None:
        """After a download. Jobs are named after their data, so they cannot be planned before it."""
        forget_data()
        for target in self.named.values():
            target.planned = target.attempt() if target.undownloaded else target.planned
        self._register()

    def _register(self) -> None:
        for target in self.named.values():
            self._jobs |= target.planned.lineage if isinstance(target.planned, Job) else {}

    def _run(self, declared: Declared) -> Target:
        study, figure = self.study, declared.figure
        if figure and not figure.table:
            study.split(figure.split, declared.source)
            experiment = study.row(figure.split, figure.settings, declared.source)

        def plan() -> Job:
            if figure and not figure.table:
                job = figure_job(figure, study.plan(declared.name, figure.split, experiment))
            else:
                job = self.rows[declared.name].job(declared.name, figure.module if figure else _TABLE_MODULE)
            settings = {
                "definition": declared.definition.plain(),
                "study": study.description(declared.splits[0], declared.splits[1:], declared.edits),
                "records": sorted({record for need in job.needs.values() for record in need.lineage}),
            }
            return replace(job, settings=job.settings | settings | self._stems(declared), fixed_name=declared.name)

        endings = figure.result_endings if figure and not figure.table else self.rows[declared.name].endings
        return Target(self._outputs(declared, endings), plan)

    def _redrawn(self, declared: Declared) -> Target:
        figure = declared.figure
        endings = figure.result_endings if figure and not figure.table else TABLE_ENDINGS
        return Target(self._outputs(declared, endings), partial(self._redrawing, declared))

    def _redrawing(self, declared: Declared) -> Job:
        name, figure = declared.name, declared.figure
        if figure and figure.shows_frames:
            raise InputError(f"{name} shows frames, which scores cannot redraw. Leave the option reference out.")
        if not self._references.has(name):
            raise InputError(f"the reference has no scores of {name} in this study. Leave the option reference out.")
        head, _ = read_runs(stem := self._references.stem(name))
        settings = {"definition": head["definition"], "study": head["study"] | {"name": self.study.title}}
        settings |= {"stored": str(stem)} | self._stems(declared)
        module, inputs = figure.module if figure else _TABLE_MODULE, {"scores": self._references.digest(name)}
        return Job(self.work, "table", name, settings, inputs=inputs, own_module=module, fixed_name=name)

    def _stems(self, declared: Declared) -> dict[str, str]:
        place = f"{self.study.folder_name}/{declared.name}"
        return {"results": f"results/{place}"} | ({"figure": f"figures/{place}"} if declared.figure else {})

    def _outputs(self, declared: Declared, endings: Iterable[str]) -> list[str]:
        stems = self._stems(declared)
        pictures = [f"{stems['figure']}.{kind}" for kind in ("pdf", "png")] if declared.figure else []
        return [*pictures, *(stems["results"] + ending for ending in endings)]
