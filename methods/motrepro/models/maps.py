"""A video's frozen feature maps: computed once, kept on disk, and read at any place and scale.

Each map is stored with coarser copies of itself (a mipmap), in 8 bits with a step for each frame and channel.
"""

import json
import math
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from motrepro.compiled import compiled, vectorised
from motrepro.errors import InputError

STRIDES = {"colour": 8, "stride8": 8, "stride16": 16, "stride32": 32}
COARSEST_STRIDE = 128
# Interpolation blurs too, so a cell is best read from a copy whose stride is this share of the cell's side.
_STRIDE_PER_CELL = 0.5


def write_maps(folder: Path, frames: Iterable[tuple[dict[str, torch.Tensor], float]], count: int) -> None:
    """`frames` yields each frame's maps, and the scale from the video's pixels to the backbone's."""
    arrays: dict[str, np.ndarray] = {}
    first = None
    for index, (maps, scale) in enumerate(frames):
        geometry = {"scale": scale, "size": [8 * side for side in maps["stride8"].shape[:1:-1]]}
        if geometry != (first := first or geometry):
            raise InputError(f"frame {index + 1} differs in size from frame 1.")
        for name, values in maps.items():
            for key, row in zip((name, f"{name}.step"), _quantised(values, STRIDES[name]), strict=True):
                if key not in arrays:
                    arrays[key] = np.lib.format.open_memmap(folder / f"{key}.npy", "w+", row.dtype, (count, *row.shape))
                arrays[key][index] = row
    (folder / "geometry.json").write_text(json.dumps(first))


class VideoMaps:
    def __init__(self, folder: Path) -> None:
        geometry = json.loads((folder / "geometry.json").read_text())
        self.scale: float = geometry["scale"]  # from the video's pixels to the backbone's
        self.size: tuple[int, int] = tuple(geometry["size"])  # the backbone's input: width, height
        self._cells = {name: np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in STRIDES}
        self._steps = {name: np.load(folder / f"{name}.step.npy") for name in STRIDES}
        self._levels = {name: _levels(self.size, stride) for name, stride in STRIDES.items()}
        self.channels = {name: cells.shape[2] for name, cells in self._cells.items()}

    def read(self, name: str, frames: np.ndarray, points: np.ndarray, sides: np.ndarray, out: np.ndarray) -> None:
        """Fill `out` (objects, cells, channels) with the map's mean around `points` (objects, cells, 2).

        Each object has a frame number and a side for its cells. Beyond the image, the edge repeats.
        """
        if len(frames) and not 1 <= frames.min() <= frames.max() <= len(self._steps[name]):
            raise InputError(f"there are boxes up to frame {frames.max()}, but {len(self._steps[name])} frames.")
        _interpolate(self._cells[name], self._steps[name], self._levels[name], frames - 1, points, sides, out)


def _quantised(values: torch.Tensor, stride: int) -> tuple[np.ndarray, np.ndarray]:
    levels = [values]
    while (stride := 2 * stride) <= COARSEST_STRIDE:
        levels.append(functional.avg_pool2d(levels[-1], 2, ceil_mode=True))
    cells = torch.cat([level[0].permute(1, 2, 0).flatten(0, 1) for level in levels])
    step = cells.abs().amax(dim=0).clamp(min=1e-12) / 127
    return (cells / step).round().to(torch.int8).numpy(), step.numpy()


def _levels(size: tuple[int, int], stride: int) -> np.ndarray:
    """For each copy of a map: its stride, its columns, its rows and its first cell."""
    levels, start = [], 0
    while stride <= COARSEST_STRIDE:
        columns, rows = (math.ceil(side / stride) for side in size)
        levels.append((stride, columns, rows, start))
        stride, start = 2 * stride, start + columns * rows
    return np.array(levels)


@compiled
def _neighbours(position: float, stride: int, count: int) -> tuple[int, int, float]:
    """The cells on either side of a position, and the weight of the second."""
    place = min(max(position / stride - 0.5, 0.0), count - 1.0)
    return int(place), min(int(place) + 1, count - 1), place - int(place)


@vectorised
def _interpolate(
    cells: np.ndarray,
    steps: np.ndarray,
    levels: np.ndarray,
    frames: np.ndarray,
    points: np.ndarray,
    sides: np.ndarray,
    out: np.ndarray,
) -> None:
    """Bilinear within a copy of the map, and linear between the two copies nearest in scale."""
    for item in range(len(frames)):
        table, step = cells[frames[item]], steps[frames[item]]
        depth = min(max(math.log2(max(sides[item], 1.0) * _STRIDE_PER_CELL / levels[0, 0]), 0.0), len(levels) - 1.0)
        for cell in range(points.shape[1]):
            for channel in range(len(step)):
                out[item, cell, channel] = 0
            for level in range(int(depth), math.ceil(depth) + 1):
                stride, columns, rows, start = levels[level, 0], levels[level, 1], levels[level, 2], levels[level, 3]
                left, right, across = _neighbours(points[item, cell, 0], stride, columns)
                top, bottom, down = _neighbours(points[item, cell, 1], stride, rows)
                upper, lower, weight = start + top * columns, start + bottom * columns, 1 - abs(depth - level)
                a, b = np.float32(weight * (1 - down) * (1 - across)), np.float32(weight * (1 - down) * across)
                c, d = np.float32(weight * down * (1 - across)), np.float32(weight * down * across)
                for channel in range(len(step)):
                    out[item, cell, channel] += step[channel] * (
                        a * np.float32(table[upper + left, channel])
                        + b * np.float32(table[upper + right, channel])
                        + c * np.float32(table[lower + left, channel])
                        + d * np.float32(table[lower + right, channel])
                    )
