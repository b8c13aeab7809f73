"""The trackers' settings."""

from typing import Annotated, Literal, get_args

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from motrepro.settings import Settings, Share

TrackerName = Literal["bytetrack", "u2mot"]
TRACKERS = get_args(TrackerName)


class TrackerSettings(Settings):
    """Defaults are the authors' for MOT17's validation half. None leaves a value to the tracker and the benchmark."""

    name: TrackerName = "bytetrack"
    high_score: Share = 0.6  # θ_h: detections above it are matched first
    low_score: Share = 0.1  # detections up to it are ignored
    birth_margin: Share = 0.1  # a track starts from a score of at least high_score + birth_margin
    match_limit: Share | None = None  # θ_m. ByteTrack: 0.9; U2MOT: 0.8, and 0.7 on MOT20
    fuse_score: bool | None = None  # D_iou = 1 − score·IoU; on MOT20, 1 − IoU
    buffer: NonNegativeInt = 30  # frames for which a lost track is kept
    appearance_limit: Share = 0.25  # appearance counts up to this cosine distance...
    overlap_limit: Annotated[float, Field(ge=0, lt=1)] = 0.5  # ...and up to this D_iou
    utl: bool = False  # verify the first matches by their uncertainty, and rematch the uncertain
    m1: Annotated[float, Field(gt=0, le=1)] = 0.5
    m2: Share = 0.05
    memory: PositiveInt = 5  # K: embeddings that the rematch averages
    min_area: NonNegativeFloat = 100  # only boxes above this area, in pixels, are output...
    max_aspect: PositiveFloat = 1.6  # ...and up to this width / height
