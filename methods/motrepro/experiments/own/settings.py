"""What a row takes from its user."""

import re
from typing import Any, Self

from pydantic import JsonValue, field_validator, model_validator

from motrepro.settings import Settings


class Own(Settings):
    """A folder has a file for each video: directly, or in foldF/ or seedS-foldF/, as `motrepro export` writes them."""

    results: str | None = None  # a folder of tracks, in the benchmark's format
    partial: bool = False  # files that cover only half of a whole video are meant to
    tracker: str | None = None  # module:Class
    arguments: dict[str, JsonValue] = {}  # of that class
    detections: str | None = None  # a folder. With `results`, it states what those were made from
    embeddings: str | None = None  # a folder of NAME.npy, with a row for each row of those detections

    @property
    def folders(self) -> dict[str, str]:
        return self.model_dump(include={"results", "detections", "embeddings"}, exclude_none=True)

    @property
    def tracks(self) -> bool:
        return bool(self.results or self.tracker)

    @property
    def is_used(self) -> bool:
        return bool(self.folders or self.tracker)

    @field_validator("results", "tracker", "detections", "embeddings", mode="before")
    @classmethod
    def _refuse_blanks(cls, value: object) -> object:
        """Or the row would run our own tracker under the user's name."""
        if value is None or value == "":
            raise ValueError("the value is missing. Fill it in, or leave the setting out")
        return str(value) if type(value) is int else value

    @field_validator("tracker")
    @classmethod
    def _check_form(cls, tracker: str) -> str:
        if not re.fullmatch(r"\w+(\.\w+)*(?<!\.py):\w+", tracker):
            raise ValueError(f"{tracker!r} must be module:Class, with no folder and no .py, such as mine:Tracker")
        return tracker

    @field_validator("arguments")
    @classmethod
    def _read_exponents(cls, value: Any) -> Any:
        """YAML takes 1e-3 for text."""
        if isinstance(value, dict):
            return {name: cls._read_exponents(one) for name, one in value.items()}
        if isinstance(value, list):
            return list(map(cls._read_exponents, value))
        return float(value) if isinstance(value, str) and re.fullmatch(r"-?\d+(\.\d*)?[eE][-+]?\d+", value) else value

    @model_validator(mode="after")
    def _check_combinations(self) -> Self:
        if self.results and (self.tracker or self.embeddings):
            raise ValueError("results are already tracked, so they have no use for a tracker or embeddings")
        if self.embeddings and not self.detections:
            raise ValueError("embeddings need the detections that their rows belong to. `motrepro export` writes them")
        if (self.arguments and not self.tracker) or (self.partial and not self.folders):
            raise ValueError("arguments go with a tracker, and partial with files")
        return self
