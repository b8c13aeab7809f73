"""Paint pictures on the network's device, which leaves the loader's workers only the decoding."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn import functional

from motrepro.models.backbone import GREY
from motrepro.models.detection.sources import LAYER_STRIDES
from motrepro.training.affine import warp_boxes
from motrepro.training.pictures import Picture, Sheet, Tile, shifting


def paint(pictures: Sequence[Picture], device: torch.device) -> dict[str, torch.Tensor]:
    """Each layer as (batch, channels, rows, columns), with channels last in memory."""
    names = pictures[0].sheets[0].tiles[0].frame.layers
    return {name: torch.stack([_layer(one, name, device) for one in pictures]).permute(0, 3, 1, 2) for name in names}


def _layer(picture: Picture, name: str, device: torch.device) -> torch.Tensor:
    first, *mixed_in = (_sheet(sheet, picture.canvas, name, device) for sheet in picture.sheets)
    layer = first.lerp_(mixed_in[0], 0.5) if mixed_in else first
    if picture.colour is not None and name == "pixels":
        layer = (layer @ torch.from_numpy(picture.colour.T).to(layer, non_blocking=True)).clamp_(0, 255)
    return layer


def _sheet(sheet: Sheet, size: tuple[int, int], name: str, device: torch.device) -> torch.Tensor:
    stride, channels = LAYER_STRIDES[name], sheet.tiles[0].frame.layers[name].shape[2]
    shape = (size[1] // stride, size[0] // stride, channels)
    canvas = torch.full(shape, GREY if name == "pixels" else 0, dtype=torch.float32, device=device)
    to_cells = np.diag([1 / stride, 1 / stride, 1])
    for tile in sheet.tiles:
        _paste(canvas, tile, name, to_cells @ sheet.outline(tile))
    return canvas


def _paste(canvas: torch.Tensor, tile: Tile, name: str, outline: np.ndarray) -> None:
    """`outline` carries the frame's pixels to the canvas's cells."""
    [covered], _ = warp_boxes(np.array([[0, 0, *tile.frame.size]]), outline, (0, 0))
    left, top = np.floor(covered[:2] + 1e-6).clip(0).astype(int)
    right, bottom = np.ceil(covered[:2] + covered[2:] - 1e-6).clip(0).astype(int)
    part = canvas[top:bottom, left:right]
    if not part.numel():
        return
    source, to_frame = tile.frame.layers[name], np.linalg.inv(outline) @ shifting((left + 0.5, top + 0.5))
    to_source = to_frame if tile.warp is None else np.linalg.inv(tile.warp) @ to_frame
    grid = _grid(part, to_source, LAYER_STRIDES[name] * np.array(source.shape[1::-1]))
    shows = grid.abs().amax(dim=2, keepdim=True) < 1
    if tile.warp is not None:
        shows &= _grid(part, to_frame, np.array(tile.frame.size)).abs().amax(dim=2, keepdim=True) < 1
    values = source.to(canvas.device, non_blocking=True).float().permute(2, 0, 1)[None]
    sampled = functional.grid_sample(values, grid[None], padding_mode="border", align_corners=False)
    torch.where(shows, sampled[0].permute(1, 2, 0), part, out=part)


def _grid(part: torch.Tensor, matrix: np.ndarray, size: np.ndarray) -> torch.Tensor:
    """Where `matrix` carries each cell of `part`, with −1 and 1 at the edges of an image of this size."""
    scaled = 2 * matrix[:2] / size[:, None] - [0, 0, 1]
    across, down, start = torch.from_numpy(scaled.T.astype(np.float32)).to(part.device, non_blocking=True)
    rows, columns = (torch.arange(side, device=part.device) for side in part.shape[:2])
    return (start + columns[:, None] * across) + rows[:, None, None] * down
