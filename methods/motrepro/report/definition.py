"""A table as its file in workflow/tables/ declares it."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from motrepro.errors import unknown
from motrepro.settings import Settings

# Each metric's measure (what is counted per video), and its heading.
METRICS = {
    **{name: ("tracking", name) for name in ("HOTA", "DetA", "AssA", "MOTA", "IDF1", "IDS", "FP", "FN")},
    "HOTA_low_fps": ("low frame rate", "HOTA, low frame rate"),
    "rank1": ("retrieval", "rank1"),
    "wrong_links": ("links", "wrong links"),
    "true_links": ("links", "true links made"),
}


class Panel(Settings):
    title: str
    metrics: Annotated[tuple[str, ...], Field(min_length=1)]


class TableDefinition(Settings):
    title: str
    folds: Literal["folds", "development_folds"] = "folds"
    rows: dict[str, dict[str, object]]  # each row's overrides of the study's settings
    against: dict[str, str] = {}  # the row that a row is compared with, where that is not the one above
    panels: tuple[Panel, ...]
    published: dict[str, dict[str, float]] = {}
    notes: tuple[str, ...] = ()

    @property
    def metrics(self) -> list[str]:
        return [metric for panel in self.panels for metric in panel.metrics]

    def compared_with(self, row: str) -> str | None:
        above = dict(zip(list(self.rows)[1:], self.rows, strict=False))
        return self.against.get(row, above.get(row))

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        for row in [*self.published, *self.against, *self.against.values()]:
            if row not in self.rows:
                raise unknown("row", row, self.rows)
        for metric in [*self.metrics, *(metric for values in self.published.values() for metric in values)]:
            if metric not in METRICS:
                raise unknown("metric", metric, METRICS)
        return self
