"""A table as its file in workflow/tables/ declares it."""

import re
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from motrepro.errors import unknown
from motrepro.report.metrics import METRICS
from motrepro.settings import Settings

RowName = Annotated[str, Field(pattern=r"^[^\x00-\x1f]+$", coerce_numbers_to_str=True)]  # one line
_ONE_OR_MORE = BeforeValidator(lambda names: [names] if isinstance(names, str) else names)
Names = Annotated[tuple[RowName, ...], _ONE_OR_MORE]


class Panel(Settings):
    title: str
    metrics: Annotated[tuple[str, ...], Field(min_length=1)]
    split: str | None = None  # whose rows it shows, if not the table's


class TableDefinition(Settings):
    title: str
    split: str = "folds"
    rows: dict[RowName, dict[str, object]]  # each row's overrides of the study, and its split if not the table's
    against: dict[RowName, Names] = {}  # the rows that a row is compared with, if not the one above
    panels: tuple[Panel, ...]
    published: dict[str, dict[str, float]] = {}
    notes: tuple[str, ...] = ()

    @property
    def splits(self) -> list[str]:
        return list(dict.fromkeys([self.split, *map(self.split_of, self.rows)]))

    def split_of(self, row: str) -> str:
        return str(self.rows[row].get("split", self.split))

    def changes_of(self, row: str) -> dict[str, object]:
        return {name: value for name, value in self.rows[row].items() if name != "split"}

    def rows_of(self, panel: Panel) -> list[str]:
        return [row for row in self.rows if self.split_of(row) == (panel.split or self.split)]

    def metrics_of(self, row: str) -> list[str]:
        return list(
            dict.fromkeys(name for panel in self.panels if row in self.rows_of(panel) for name in panel.metrics)
        )

    def stages_of(self, row: str) -> list[str]:
        return list(dict.fromkeys(METRICS[metric].stage for metric in self.metrics_of(row)))

    def peers_of(self, row: str) -> tuple[str, ...]:
        return tuple(other for other in self.rows if self.split_of(other) == self.split_of(row))

    def compared_with(self, row: str) -> tuple[str, ...]:
        peers = self.peers_of(row)
        return self.against.get(row, peers[: peers.index(row)][-1:])

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        for row in [*self.published, *self.against, *(row for rows in self.against.values() for row in rows)]:
            if row not in self.rows:
                raise unknown("row", row, self.rows)
        named = [*(panel.metrics for panel in self.panels), *self.published.values()]
        for metric in {metric for metrics in named for metric in metrics} - METRICS.keys():
            raise unknown("metric", metric, METRICS)
        for row in self.rows:
            if not self.metrics_of(row):
                raise ValueError(f"no panel shows the split of the row {row!r}")
            if any(self.split_of(other) != self.split_of(row) for other in self.compared_with(row)):
                raise ValueError(f"the row {row!r} can be paired only with rows of its own split")
        return self


def archive_ending(row: str) -> str:
    """Of the file that holds a row's submission.

    >>> archive_ending("test: ByteTrack + crops")
    '.test-ByteTrack-crops.zip'
    """
    return "." + "-".join(re.findall(r"\w+", row)) + ".zip"
