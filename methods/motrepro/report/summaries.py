"""The targets that read other targets' results: claims, report, regress and accept."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from motrepro.errors import InputError
from motrepro.experiments.digests import digest
from motrepro.experiments.job import Job
from motrepro.files import read_text
from motrepro.report.declared import Declared
from motrepro.report.references import References
from motrepro.report.studies import ChosenStudy
from motrepro.report.tables.planning import TABLE_ENDINGS, Rows
from motrepro.report.target import Target


@dataclass(frozen=True)
class Summaries:
    study: ChosenStudy
    declared: Mapping[str, Declared]
    covered: Mapping[str, Target]
    rows: Mapping[str, Rows]
    references: References

    def targets(self, home: Path) -> dict[str, Target]:
        claiming = [name for name in self.covered if self.declared[name].claims]
        compared = [name for name in self.covered if self.references.has(name)]
        claims = [f"{self._results}/claims.{kind}" for kind in ("md", "csv")]
        return {
            "claims": self._target("claims", "claims.job", claims, claiming, lambda: self._some_claims(claiming)),
            "report": self._target(
                "report", "page.job", [f"{self._results}/report.html"], self.covered, lambda: self._report(home)
            ),
            "regress": self._target("regress", "regress.job", [], compared, lambda: self._regress(compared)),
            "accept": self._target("accept", "regress.accept", [], self.covered, self._accept),
        }

    @property
    def _results(self) -> str:
        return f"results/{self.study.folder_name}"

    def _target(
        self, name: str, module: str, outputs: list[str], reads: Iterable[str], settings: Callable[[], dict[str, Any]]
    ) -> Target:
        sources = {source: self.covered[source] for source in reads}

        def plan() -> Job:
            needs = {source: target.job for source, target in sources.items()}
            given = {"results": self._results, "targets": list(sources), "study": self.study.title} | settings()
            return Job(
                self.study.work, "summary", name, given, needs, own_module=f"motrepro.report.{module}", fixed_name=name
            )

        return Target(outputs, plan, list(sources.values()))

    def _some_claims(self, claiming: list[str]) -> dict[str, Any]:
        if not claiming:
            raise InputError("none of the chosen targets tests a claim, or none has a reference in this study.")
        return self._claims()

    def _claims(self) -> dict[str, Any]:
        claiming = {name: one for name, one in self.declared.items() if one.claims}
        splits = {name: self.study.data.splits.get(one.splits[0]) for name, one in claiming.items()}
        return {
            "claims": {name: [claim.plain() for claim in claiming[name].claims] for name in _by_paper(claiming)},
            "describe_only": [name for name, split in splits.items() if split and split.describes_only],
            "papers_model": self.study.papers_model,
        }

    def _report(self, home: Path) -> dict[str, Any]:
        deviations = home / "docs" / "deviations.md"
        return self._claims() | {
            "targets": _by_paper({name: self.declared[name] for name in self.covered}),
            "titles": {name: self.declared[name].definition.title for name in self.covered},
            "figures": {name: target.outputs[1] for name, target in self.covered.items() if self.declared[name].figure},
            "deviations": [str(deviations), digest(read_text(deviations))],
        }

    def _regress(self, compared: list[str]) -> dict[str, Any]:
        self._check_is_a_run("regress")
        if (absent := sorted(set(self.study.config.only) - set(compared))) or not compared:
            names = ", ".join(absent) or "any target"
            raise InputError(f"this study's reference has no scores of {names}. The target accept puts them there.")
        plans = {name: self.rows[name].plans() for name in compared if name in self.rows}
        exact = {name: [row for row, plan in own.items() if plan.has_fixed_inputs] for name, own in plans.items()}
        return {"references": {name: str(self.references.stem(name)) for name in compared}, "exact": exact}

    def _accept(self) -> dict[str, Any]:
        """Real frames may not be redistributed."""
        self._check_is_a_run("accept")
        files = [
            path
            for name, target in self.covered.items()
            if not ((figure := self.declared[name].figure) and figure.shows_frames)
            or target.job.settings["study"]["drawn"]
            for path in target.outputs
            if path.endswith((*TABLE_ENDINGS, ".pdf", ".png"))
        ]
        return self._claims() | {"files": files, "reference": str(self.references.accepted)}

    def _check_is_a_run(self, target: str) -> None:
        if self.study.config.reference:
            raise InputError(f"{target} is for a run of your own. Leave the option reference out.")


def _by_paper(declared: Mapping[str, Declared]) -> list[str]:
    """U2MOT's, then HD-AMOT's, then the rest."""

    def place(name: str) -> tuple[bool, bool, bool]:
        title = declared[name].definition.title
        return not title.startswith("U2MOT"), not title.startswith("HD-AMOT"), bool(declared[name].figure)

    return sorted(declared, key=place)
