"""The trackers' settings."""

from typing import Annotated, Literal, Self, get_args

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, model_validator

from motrepro.settings import Settings, Share

TrackerName = Literal["bytetrack", "u2mot", "fairmot", "deepsort", "motdt"]
TRACKERS = get_args(TrackerName)
GALLERY = 100  # embeddings that DeepSORT and MOTDT keep of each track
_BYTE_ONLY = ("low_score", "birth_margin", "fuse_score")
_U2MOT_ONLY = ("appearance_limit", "overlap_limit")


class TrackerSettings(Settings):
    """Defaults are the authors' for MOT17's validation half. None leaves a value to the tracker and the benchmark."""

    name: TrackerName = "bytetrack"
    high_score: Share | None = None  # θ_h: detections above it are matched first, or alone
    match_limit: Annotated[float, Field(ge=0, le=2)] | None = None  # θ_m: the limit of the first stage's cost
    buffer: Annotated[int, Field(ge=0, le=10**6)] = 30  # frames for which a lost track is kept
    min_area: NonNegativeFloat = 100  # only boxes above this area, in pixels, are output...
    max_aspect: PositiveFloat = 1.6  # ...and up to this width / height
    interpolate: bool = False  # fill short gaps, once the whole video is tracked

    low_score: Share = 0.1  # detections up to it are ignored
    birth_margin: Share = 0.1  # a track starts from a score of at least high_score + birth_margin
    fuse_score: bool | None = None  # D_iou = 1 − score·IoU; on MOT20, 1 − IoU
    appearance_limit: Share = 0.25  # appearance counts up to this cosine distance...
    overlap_limit: Annotated[float, Field(ge=0, lt=1)] = 0.5  # ...and up to this D_iou

    utl: bool = False  # verify the first matches by their uncertainty, and rematch the uncertain
    m1: Annotated[float, Field(gt=0, le=1)] = 0.5
    m2: Share = 0.05
    beta: Share = 0.1  # a rematch needs an IoU above it; U2MOT's own tracker has no such gate
    memory: Annotated[int, Field(ge=1, le=GALLERY)] = 5  # K: embeddings that the rematch averages
    random_flags: bool = False  # UTL's control
    seed: NonNegativeInt = 0  # of the random flags

    @property
    def needs_embeddings(self) -> bool:
        return self.utl or self.name not in ("bytetrack", "u2mot")

    @property
    def takes_embeddings(self) -> bool:
        return self.utl or self.name != "bytetrack"

    @model_validator(mode="after")
    def _refuse_idle_settings(self) -> Self:
        if self.random_flags and not self.utl:
            raise ValueError("random_flags is a control for UTL, so it needs utl too")
        for name in {"u2mot": (), "bytetrack": _U2MOT_ONLY}.get(self.name, _BYTE_ONLY + _U2MOT_ONLY):
            if getattr(self, name) != type(self).model_fields[name].default:
                raise ValueError(f"{self.name} has no use for {name}")
        return self
