"""A study, and the experiment that each of a table's rows makes of it."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, StringConstraints, field_validator, model_validator

from motrepro.data.drawn.settings import SceneSettings
from motrepro.errors import unknown
from motrepro.models.settings import BackboneSettings, HeadSettings
from motrepro.settings import Settings, Share
from motrepro.tracking.settings import TrackerSettings
from motrepro.u2mot.fd_gan.settings import GanSettings
from motrepro.u2mot.settings import LabellingSettings, TrainingSettings

VideoName = Annotated[str, StringConstraints(pattern=r"^\w[\w .-]*$")]  # it names files
VideoNames = Annotated[tuple[VideoName, ...], Field(min_length=1)]


class Fold(Settings):
    train: VideoNames
    evaluate: VideoNames


class Split(Settings):
    description: str
    folds: Annotated[tuple[Fold, ...], Field(min_length=1)]
    halves: bool = False  # train on each video's first half, and evaluate on its second
    detections: str | None = None  # a folder of NAME.txt under the data folder, in place of each video's det/det.txt

    @model_validator(mode="after")
    def _check_held_out(self) -> Self:
        for fold in self.folds:
            for names in [fold.train, fold.evaluate] if self.halves else [fold.train + fold.evaluate]:
                if repeated := sorted({name for name in names if names.count(name) > 1}):
                    raise ValueError(f"{', '.join(repeated)} is named twice in one fold")
        return self


class DataSettings(Settings):
    folders: dict[VideoName, str] = {}  # real videos, under the data folder
    scenes: dict[VideoName, SceneSettings] = {}  # drawn videos
    score_ranges: dict[VideoName, tuple[float, float]] = {}  # the detection scores that stand for 0 and 1
    splits: dict[str, Split]

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        known = self.folders.keys() | self.scenes.keys()
        folds = [fold for split in self.splits.values() for fold in split.folds]
        for name in [*self.score_ranges, *(name for fold in folds for name in fold.train + fold.evaluate)]:
            if name not in known:
                raise unknown("video", name, known)
        if len(set(self.folders.values())) + len(self.scenes) != len(known):
            raise ValueError("each video needs a name and a folder of its own")
        return self


class LowFrameRate(Settings):
    """The limits are for U2MOT's tracker, as no other has them."""

    step: PositiveInt = 6  # every step-th frame is tracked, and the buffer is divided by it
    appearance_limit: Share = 0.4
    overlap_limit: Annotated[float, Field(ge=0, lt=1)] = 0.9


class Experiment(Settings):
    data: DataSettings
    seeds: Annotated[tuple[NonNegativeInt, ...], Field(min_length=1)] = (0, 1, 2)
    embedding: Literal["trained", "untrained", "pooled", "perfect", "none"] = "trained"
    backbone: BackboneSettings
    head: HeadSettings
    labelling: LabellingSettings = LabellingSettings()
    training: TrainingSettings = TrainingSettings()
    fd_gan: GanSettings
    tracker: TrackerSettings = TrackerSettings(name="u2mot")
    low_frame_rate: LowFrameRate = LowFrameRate()
    timed_steps: PositiveInt = 2  # of each seed, to measure the speed of training

    @field_validator("tracker", mode="before")
    @classmethod
    def _u2mot_unless_named(cls, tracker: object) -> object:
        return {"name": "u2mot"} | tracker if isinstance(tracker, dict) else tracker

    @model_validator(mode="after")
    def _check_combinations(self) -> Self:
        if len(set(self.seeds)) != len(self.seeds):
            raise ValueError("seeds: a repeated seed would narrow the intervals")
        if self.tracker.needs_embeddings and self.embedding == "none":
            raise ValueError("the tracker needs embeddings, and this row has none")
        return self


class Study(Settings):
    """The texts head every table, so that nobody takes its numbers for the paper's."""

    format: Literal[1]
    model: str
    deviations: tuple[str, ...]
    settings: dict[str, object]  # of an Experiment, which rows and users override
    split_settings: dict[str, dict[str, object]] = {}  # overrides for every row on a split
