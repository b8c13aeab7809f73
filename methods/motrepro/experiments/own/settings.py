"""What a row takes from its user."""

from typing import Annotated, Self

from pydantic import JsonValue, StringConstraints, model_validator

from motrepro.settings import Settings


class Own(Settings):
    """A folder has a file for each video: directly, or in foldF/ or seedS-foldF/, as `motrepro export` writes them."""

    results: str | None = None  # a folder of tracks, in the benchmark's format
    partial: bool = False  # results that cover only half of a whole video are meant to
    tracker: Annotated[str, StringConstraints(pattern=r"^\w+(\.\w+)*:\w+$")] | None = None  # module:Class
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

    @model_validator(mode="after")
    def _check_combinations(self) -> Self:
        if self.results and (self.tracker or self.embeddings):
            raise ValueError("results are already tracked, so they have no use for a tracker or embeddings")
        if self.embeddings and not self.detections:
            raise ValueError("embeddings need the detections that their rows belong to. `motrepro export` writes them")
        if (self.arguments and not self.tracker) or (self.partial and not self.results):
            raise ValueError("arguments go with a tracker, and partial with results")
        return self
