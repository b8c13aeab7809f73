"""The budget at which each sampler first has a share of a reference row's score."""

from collections.abc import Mapping
from dataclasses import dataclass

from motrepro.report.measures import Estimates
from motrepro.report.tables.cells import Cell, Cells
from motrepro.report.tables.document import Grid
from motrepro.scoring.intervals import Interval


@dataclass(frozen=True)
class Reach:
    share: float
    metric: str
    reference: str
    lines: Mapping[str, Mapping[str, float]]  # each sampler's rows, with their budgets in percent

    @property
    def name(self) -> str:
        return f"{100 * self.share:g} % of the {self.metric} of {self.reference}"

    def level(self, found: Estimates) -> float:
        return self.share * found[self.reference][self.metric].value

    def budgets(self, found: Estimates) -> dict[str, float]:
        """Of the measured budgets, by the mean over seeds. A sampler that never gets there is left out."""
        reached = {
            name: [budget for row, budget in line.items() if found[row][self.metric].value >= self.level(found)]
            for name, line in self.lines.items()
        }
        return {name: min(budgets) for name, budgets in reached.items() if budgets}

    def texts(self, found: Estimates) -> dict[str, str]:
        budgets = self.budgets(found)
        return {
            name: f"{budgets[name]:g} %" if name in budgets else f"not by {max(line.values()):g} %"
            for name, line in self.lines.items()
        }

    def grid(self, found: Estimates) -> Grid:
        title = f"The first budget whose mean has {self.name} ({self.level(found):.2f})"
        return Grid(title, ["sampler", "frames labelled"], [list(pair) for pair in self.texts(found).items()])

    def cells(self, found: Estimates) -> Cells:
        metric = f"budget_{100 * self.share:g}"
        return {(name, metric): Cell(Interval(at, None, None), {}, None) for name, at in self.budgets(found).items()}
