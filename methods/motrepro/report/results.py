"""A target's stored results, with the estimates that they give."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from motrepro.report.measures import Estimates, row_estimates
from motrepro.report.stored import RUNS, read_records, read_runs
from motrepro.report.tables.definition import TableDefinition


@dataclass(frozen=True)
class Results:
    name: str
    definition: dict[str, Any]
    study: dict[str, Any]
    runs: list[dict[str, Any]]
    records: list[dict[str, Any]]

    @classmethod
    def read(cls, stem: Path) -> Self:
        head, runs = read_runs(stem)
        return cls(stem.name, head["definition"], head["study"], runs, read_records(stem))

    @cached_property
    def table(self) -> TableDefinition | None:
        """A figure may have none."""
        declared = self.definition.get("table") if "kind" in self.definition else self.definition
        return TableDefinition(**declared) if declared else None

    @cached_property
    def estimates(self) -> Estimates:
        return row_estimates(self.table.rows if self.table else {run["row"] for run in self.runs}, self.runs)

    @property
    def published(self) -> dict[str, dict[str, float]]:
        return self.table.published if self.table else {}


def stored_in(folder: Path, targets: Iterable[str]) -> dict[str, Results]:
    """Those of the targets that have per-run counts there."""
    return {name: Results.read(folder / name) for name in targets if (folder / f"{name}{RUNS}").exists()}
