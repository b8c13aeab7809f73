"""The trackers' settings."""

import math
from typing import Annotated, Literal, NamedTuple, Self, get_args

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, model_validator

from motrepro.settings import Settings, Share

TrackerName = Literal["bytetrack", "u2mot", "fairmot", "deepsort", "motdt"]
TRACKERS = get_args(TrackerName)
GALLERY = 100  # embeddings that DeepSORT and MOTDT keep of each track
_BYTE_ONLY = ("low_score", "birth_margin", "fuse_score")
_FUSING_ONLY = ("appearance_limit", "overlap_limit")
# Each tracker's high_score and match_limit.
_THRESHOLDS = {
    "bytetrack": (0.6, 0.9),
    "u2mot": (0.6, 0.8),
    "fairmot": (0.4, 0.4),
    "deepsort": (0.5, 0.1),
    "motdt": (0.6, 0.8),
}
_U2MOT_ON_MOT20, _BYTE_ON_TRAFFIC = (0.6, 0.7), (0.5, 0.8)
_TRAFFIC_BUFFERS = {"BDD100K": 5, "KITTI": 10, "VisDrone": 15}  # KITTI's is ours: a second, as on BDD100K


class Resolved(NamedTuple):
    high_score: float
    match_limit: float
    buffer: int
    min_area: float
    max_aspect: float
    fuse_score: bool


class TrackerSettings(Settings):
    """Defaults are the authors'. None leaves a value to the tracker and the benchmark."""

    name: TrackerName = "bytetrack"
    high_score: Share | None = None  # θ_h: detections above it are matched first, or alone
    match_limit: Annotated[float, Field(ge=0, le=2)] | None = None  # θ_m: the limit of the first stage's cost
    buffer: Annotated[int, Field(ge=0, le=10**6)] | None = None  # frames for which a lost track is kept
    min_area: NonNegativeFloat | None = None  # only boxes above this area, in pixels, are output...
    max_aspect: PositiveFloat | None = None  # ...and up to this width / height
    interpolate: bool = False  # fill short gaps, once the whole video is tracked

    low_score: Share = 0.1  # detections up to it are ignored
    birth_margin: Share = 0.1  # a track starts from a score of at least high_score + birth_margin
    fuse_score: bool | None = None  # D_iou = 1 − score·IoU; on MOT20, 1 − IoU
    appearance: bool = False  # ByteTrack fuses embeddings into its cost, as U2MOT's tracker always does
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
        return self.utl or self.appearance or self.name not in ("bytetrack", "u2mot")

    @property
    def takes_embeddings(self) -> bool:
        return self.needs_embeddings or self.name == "u2mot"

    def resolved(self, benchmark: str | None) -> Resolved:
        """The settings that depend on the benchmark where they are None."""
        traffic, thresholds = benchmark in _TRAFFIC_BUFFERS, _THRESHOLDS[self.name]
        if traffic and self.name in ("bytetrack", "u2mot"):
            thresholds = _BYTE_ON_TRAFFIC
        elif benchmark == "MOT20" and self.name == "u2mot":
            thresholds = _U2MOT_ON_MOT20
        shapes = (1.0, math.inf) if traffic else (100.0, 1.6)
        usual = Resolved(*thresholds, _TRAFFIC_BUFFERS.get(benchmark or "", 30), *shapes, benchmark != "MOT20")
        return usual._replace(**self.model_dump(include=set(Resolved._fields), exclude_none=True))

    @model_validator(mode="after")
    def _refuse_idle_settings(self) -> Self:
        if self.random_flags and not self.utl:
            raise ValueError("random_flags is a control for UTL, so it needs utl too")
        idle = {"u2mot": ("appearance",), "bytetrack": () if self.appearance else _FUSING_ONLY}
        for name in idle.get(self.name, ("appearance", *_BYTE_ONLY, *_FUSING_ONLY)):
            if getattr(self, name) != type(self).model_fields[name].default:
                raise ValueError(f"{self.name} has no use for {name}")
        return self
