"""The metrics that a table can show. measures.py computes them."""

import math
from typing import NamedTuple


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
    **{name: Metric("score", name) for name in ("mHOTA", "mIDF1")},
    "mMOTA": Metric("score", "mMOTA", least=-math.inf),
    **{f"MOTA_{cause}": Metric("score", f"from {cause}", least=-math.inf, most=0) for cause in ("FP", "FN", "IDS")},
    **{
        name: Metric("score", heading, most=math.inf, is_count=True)
        for name, heading in {
            "frames_labelled": "frames labelled",
            "boxes_labelled": "boxes labelled",
            "policy_frames": "frames spent on the policy",
            "policy_boxes": "boxes spent on the policy",
        }.items()
    },
    "HOTA_low_fps": Metric("score", "HOTA, low frame rate"),
    "rank1": Metric("probe", "rank1"),
    "wrong_links": Metric("probe", "wrong links"),
    "true_links": Metric("probe", "true links made"),
    "FPS": Metric("speed", "training FPS", most=math.inf),
    "tracking_FPS": Metric("tracking_speed", "FPS", most=math.inf),
    "cosine_warped": Metric("warp", "warped maps", least=-100),
    "cosine_unwarped": Metric("warp", "no warp", least=-100),
}
SPEEDS = ("FPS", "tracking_FPS")  # these depend on the machine
