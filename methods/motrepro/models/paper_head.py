"""U2MOT's ReID head (supplement, Figure A4), computed only where it is read: at each box centre's stride-8 cell."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from motrepro.models.objects import Centres, grid


class PaperHead(nn.Module):
    """The convolutions are unpadded, and are given just the window of cells that the centre depends on."""

    def __init__(self, channels: Mapping[str, int], width: float, dimension: int) -> None:
        super().__init__()
        narrow = round(256 * width)
        self.from_stride8 = _block(channels["stride8"], narrow)
        self.from_stride16 = _block(channels["stride16"] // 4, narrow)
        self.from_stride32 = _block(channels["stride32"] // 4, 4 * round(128 * width))
        self.from_stride32_shuffled = _block(round(128 * width), narrow)
        self.fuse = nn.Sequential(_block(3 * narrow, narrow), nn.Conv2d(narrow, dimension, 1))
        self.dimension = dimension

    def forward(self, objects: Centres) -> torch.Tensor:
        # Each window's first cell. Two 3×3 convolutions reach two cells to either side.
        first8 = (objects.centres // 8).astype(int) - 2
        first16 = first8 // 2
        first32 = (first16 - 1) // 2
        coarse = self.from_stride32(_shuffled(_window(objects, 32, first32, 3), first16 - 1))
        branches = [
            self.from_stride8(_window(objects, 8, first8, 5)),
            self.from_stride16(_shuffled(_window(objects, 16, first16, 3), first8)),
            self.from_stride32_shuffled(_shuffled(coarse, first8)),
        ]
        return functional.normalize(self.fuse(torch.cat(branches, dim=1)).flatten(1))


def _block(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Conv2d(inputs, outputs, 3, bias=False), nn.BatchNorm2d(outputs), nn.SiLU())


def _window(objects: Centres, stride: int, first: np.ndarray, side: int) -> torch.Tensor:
    points = stride * (first[:, None] + side / 2 + grid(side, side))
    return objects.read(f"stride{stride}", points, stride).unflatten(1, (side, side)).permute(0, 3, 1, 2)


def _shuffled(window: torch.Tensor, first: np.ndarray) -> torch.Tensor:
    """Pixel-shuffle 3×3 cells to 6×6, and keep the 5×5 that start at the finer map's cell `first`."""
    kept = torch.from_numpy(first % 2)[:, :, None] + torch.arange(5)
    items, columns, rows = torch.arange(len(window))[:, None, None], kept[:, 0, None, :], kept[:, 1, :, None]
    return functional.pixel_shuffle(window, 2)[items, :, rows, columns].permute(0, 3, 1, 2)
