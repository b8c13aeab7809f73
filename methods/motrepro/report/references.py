"""Where a study's reference results are. No rule has them as its output, or a clone would pass them off as new."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from motrepro.experiments.digests import content_digest
from motrepro.report.stored import PROVENANCE, RUNS
from motrepro.report.studies import ChosenStudy


@dataclass(frozen=True)
class References:
    _shipped: Path
    accepted: Path  # where new ones go: always under the working folder, never into an installed package
    _memory: Path

    @classmethod
    def of(cls, study: ChosenStudy, home: Path) -> Self:
        own = Path("results", "reference", study.name)
        return cls(home / own, own, study.work / "digests")

    def stem(self, target: str) -> Path:
        """Of the working folder's own files, or else of those that come with the workflow."""
        return (self.accepted if (self.accepted / f"{target}{RUNS}").exists() else self._shipped) / target

    def has(self, target: str) -> bool:
        return Path(f"{self.stem(target)}{RUNS}").exists()

    def digest(self, target: str) -> str:
        return content_digest([Path(f"{self.stem(target)}{ending}") for ending in (RUNS, PROVENANCE)], self._memory)
