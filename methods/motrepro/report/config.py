"""The user's config."""

from typing import Annotated

from pydantic import Field, StringConstraints, field_validator

from motrepro.errors import unknown
from motrepro.report.metrics import METRICS
from motrepro.settings import Settings

TargetName = Annotated[str, StringConstraints(pattern=r"^table_[A-Za-z0-9_]+$")]


class Config(Settings):
    """What `--config` and `--configfile` can set."""

    study: str = "demo"
    data: str = Field("data", coerce_numbers_to_str=True)
    settings: dict[str, object] = {}  # overrides of the study's
    tables: dict[TargetName, dict[str, object]] = {}  # further tables, and what to add to the workflow's
    server_scores: dict[str, dict[str, float]] = {}  # by the name that a table gives a submission
    only: tuple[str, ...] = ()  # the tables and figures that all, claims, regress and so on cover, if not every one
    reference: bool = False  # redraw from the reference's per-run scores, and run nothing

    @field_validator("only", mode="before")
    @classmethod
    def _between_commas(cls, names: object) -> object:
        return names.replace(",", " ").split() if isinstance(names, str) else names

    @field_validator("server_scores")
    @classmethod
    def _known_metrics(cls, scores: dict[str, dict[str, float]]) -> dict[str, dict[str, float]]:
        for metric in {metric for values in scores.values() for metric in values} - METRICS.keys():
            raise unknown("metric", metric, METRICS)
        return scores
