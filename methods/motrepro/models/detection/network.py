"""The network: a trunk that a detection head and a ReID head share."""

from collections.abc import Mapping
from pathlib import Path
from typing import Self

import torch
from torch import nn
from torch.nn.functional import avg_pool2d

from motrepro.models.checkpoints import read_checkpoint
from motrepro.models.detection.centernet import CenterNetHead
from motrepro.models.detection.darknet import Darknet
from motrepro.models.detection.neck import Neck
from motrepro.models.detection.settings import NetworkSettings
from motrepro.models.detection.yolox import YoloxHead
from motrepro.models.heads import Head, build_head
from motrepro.models.settings import HeadSettings
from motrepro.settings import Settings

Layers = dict[str, torch.Tensor]  # "pixels", or maps by name
LEVELS = ("stride8", "stride16", "stride32")


class Blueprint(Settings):
    """All that it takes to build a network."""

    network: NetworkSettings
    classes: tuple[str, ...]
    cached_channels: dict[str, int] = {}  # of the frozen backbone's maps, where the trunk starts from those
    reid: HeadSettings | None = None


class Trunk(nn.Module):
    def __init__(self, settings: NetworkSettings, cached_channels: Mapping[str, int]) -> None:
        super().__init__()
        self.backbone = Darknet(settings) if settings.backbone == "darknet" else None
        self.reads_colour = settings.colour and not self.backbone
        colours = cached_channels["colour"] if self.reads_colour else 0
        inputs = self.backbone.channels if self.backbone else [cached_channels[name] + colours for name in LEVELS]
        self.neck = Neck(inputs, settings)
        self.channels = {**cached_channels, **dict(zip(LEVELS, self.neck.channels, strict=True))}

    def forward(self, layers: Layers) -> Layers:
        """The neck's maps take the place of the backbone's. A cached map of colour passes through."""
        maps = self.backbone(layers["pixels"]) if self.backbone else [layers[name] for name in LEVELS]
        if self.reads_colour:
            maps = [torch.cat([own, avg_pool2d(layers["colour"], 2**level)], dim=1) for level, own in enumerate(maps)]
        return layers | dict(zip(LEVELS, self.neck(maps), strict=True))


class Network(nn.Module):
    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__()
        settings, self.blueprint = blueprint.network, blueprint
        self.trunk = Trunk(settings, blueprint.cached_channels)
        head = YoloxHead if settings.head == "yolox" else CenterNetHead
        self.head: YoloxHead | CenterNetHead = head(self.trunk.neck.channels, settings.channels, len(blueprint.classes))
        self.reid: Head | None = build_head(blueprint.reid, self.trunk.channels) if blueprint.reid else None
        self.detector_frozen = False

    def detection_outputs(self, maps: Layers) -> list[torch.Tensor]:
        return self.head([maps[name] for name in LEVELS])

    def freeze_detector(self) -> None:
        """Hold the weights and batch-norm statistics of all but the ReID head."""
        self.detector_frozen = True
        self.trunk.requires_grad_(False)
        self.head.requires_grad_(False)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        if self.detector_frozen:
            self.trunk.eval()
            self.head.eval()
        return self

    def placed_on(self, device: torch.device) -> Self:
        """With channels last in memory, which is what convolutions run fastest on."""
        return self.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]


def load_network(path: Path) -> Network:
    settings, weights = read_checkpoint(path)
    network = Network(Blueprint.parse(settings, str(path)))
    network.load_state_dict(weights)
    return network.eval()
