"""Build, calibrate, save and load a ReID head of any kind."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from torch.optim.swa_utils import update_bn

from motrepro.data.boxes import Boxes
from motrepro.errors import InputError
from motrepro.models.maps import VideoMaps
from motrepro.models.objects import Objects, View
from motrepro.models.paper_head import PaperHead
from motrepro.models.separable_head import SeparableHead
from motrepro.models.settings import HeadSettings

Head = PaperHead | SeparableHead
CHECKPOINT_FORMAT = 1
_CALIBRATION_BATCHES, _CALIBRATION_BATCH = 8, 512


def build_head(settings: HeadSettings, channels: Mapping[str, int]) -> Head:
    if settings.kind == "paper":
        return PaperHead(channels, settings.width, settings.dimension)
    return SeparableHead(channels, settings.branches)


def fit_statistics(head: Head, videos: Sequence[tuple[VideoMaps, Boxes]]) -> None:
    """Fit batch norm to unaugmented boxes, evenly spaced in each video, and leave the head ready to embed."""
    count = max(_CALIBRATION_BATCH // len(videos), 2)

    def batch(offset: float) -> Objects:
        chosen = [
            (maps, boxes[((np.arange(count) + offset) * len(boxes) / count).astype(int)]) for maps, boxes in videos
        ]
        return Objects([View(maps, boxes.frames, boxes.xywh * maps.scale) for maps, boxes in chosen])

    update_bn((batch(index / _CALIBRATION_BATCHES) for index in range(_CALIBRATION_BATCHES)), head)
    head.eval()


def save_head(path: Path, head: Head, settings: HeadSettings) -> None:
    torch.save({"format": CHECKPOINT_FORMAT, "settings": settings.model_dump(), "weights": head.state_dict()}, path)


def load_head(path: Path, channels: Mapping[str, int]) -> Head:
    checkpoint = torch.load(path, weights_only=True)
    if checkpoint.get("format") != CHECKPOINT_FORMAT:
        raise InputError(f"{path} has format {checkpoint.get('format')}; this version reads {CHECKPOINT_FORMAT}.")
    head = build_head(HeadSettings.parse(checkpoint["settings"], str(path)), channels)
    head.load_state_dict(checkpoint["weights"])
    return head.eval()
