"""A table as its file in workflow/tables/ declares it."""

import math
from typing import Annotated, NamedTuple, Self

from pydantic import Field, model_validator

from motrepro.errors import unknown
from motrepro.settings import Settings


class Metric(NamedTuple):
    stage: str  # the one that measures it
    heading: str
    least: float = 0
    most: float = 100
    is_count: bool = False


METRICS = {
    **{name: Metric("score", name) for name in ("HOTA", "DetA", "AssA", "IDF1")},
    **{name: Metric("score", name, most=math.inf, is_count=True) for name in ("IDS", "FP", "FN")},
    "MOTA": Metric("score", "MOTA", least=-math.inf),
    "HOTA_low_fps": Metric("score", "HOTA, low frame rate"),
    "rank1": Metric("probe", "rank1"),
    "wrong_links": Metric("probe", "wrong links"),
    "true_links": Metric("probe", "true links made"),
    "FPS": Metric("speed", "training FPS", most=math.inf),
    "cosine_warped": Metric("warp", "warped maps", least=-100),
    "cosine_unwarped": Metric("warp", "no warp", least=-100),
}


class Panel(Settings):
    title: str
    metrics: Annotated[tuple[str, ...], Field(min_length=1)]


class TableDefinition(Settings):
    title: str
    split: str = "folds"
    rows: dict[str, dict[str, object]]  # each row's overrides of the study's settings
    against: dict[str, tuple[str, ...]] = {}  # the rows that a row is compared with, where not just the one above
    panels: tuple[Panel, ...]
    published: dict[str, dict[str, float]] = {}
    notes: tuple[str, ...] = ()

    @property
    def metrics(self) -> list[str]:
        return [metric for panel in self.panels for metric in panel.metrics]

    def compared_with(self, row: str) -> tuple[str, ...]:
        place = list(self.rows).index(row)
        return self.against.get(row, tuple(self.rows)[:place][-1:])

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        for row in [*self.published, *self.against, *(row for rows in self.against.values() for row in rows)]:
            if row not in self.rows:
                raise unknown("row", row, self.rows)
        for metric in [*self.metrics, *(metric for values in self.published.values() for metric in values)]:
            if metric not in METRICS:
                raise unknown("metric", metric, METRICS)
        return self
