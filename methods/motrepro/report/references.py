"""Where a study's reference results are. No rule has them as its output, or a clone would pass them off as new."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from motrepro.experiments.digests import content_digest
from motrepro.report.stored import PROVENANCE, RUNS
from motrepro.report.studies import ChosenStudy


@dataclass(frozen=True)
class References:
    results: Path
    accepted: Path  # where new ones go: always under the working folder, never into an installed package
    _memory: Path

    @classmethod
    def of(cls, study: ChosenStudy, home: Path) -> Self:
        """The working folder's own, or else those that come with the workflow."""
        own = Path("results", "reference", study.name)
        return cls(own if own.is_dir() else home / own, own, study.work / "digests")

    def has(self, target: str) -> bool:
        return (self.results / f"{target}{RUNS}").exists()

    def digest(self, target: str) -> str:
        return content_digest([self.results / f"{target}{ending}" for ending in (RUNS, PROVENANCE)], self._memory)
