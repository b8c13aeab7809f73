"""Boxes and their tags, drawn on a frame: the same for figures and for videos."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from motrepro.data.boxes import pairwise_iou
from motrepro.data.frames import open_frame

# Okabe and Ito's colours, which stay apart under each kind of colour blindness.
ORANGE, SKY, GREEN, YELLOW, BLUE, VERMILION, PURPLE = PALETTE = (
    *("#E69F00", "#56B4E9", "#009E73", "#F0E442"),
    *("#0072B2", "#D55E00", "#CC79A7"),
)
CANVAS = (1280, 720)
_SLIDES = (0, -1, 1, -2, 2, -3, 3)  # tag heights by which a tag may move from above its box


def tracks_on_frame(
    path: Path, rows: np.ndarray, names: Sequence[str] | None = None, text_size: int = 16
) -> Image.Image:
    """`rows` start with frame, id, x, y, w, h. Each is tagged with its id, after its class's name if given."""
    image, scale = open_frame(path, CANVAS)
    ids = rows[:, 1].astype(int).tolist()
    tags = [f"{name} {identity}".strip() for name, identity in zip(names or [""] * len(ids), ids, strict=True)]
    draw_boxes(image, scale * rows[:, 2:6], [PALETTE[identity % len(PALETTE)] for identity in ids], tags, text_size)
    return image


def draw_boxes(
    image: Image.Image, xywh: np.ndarray, colours: Sequence[str], tags: Sequence[str], text_size: int
) -> None:
    """A tag slides along its box's side to the place where it covers least of the others."""
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(text_size)
    for (left, top, width, height), colour in zip(xywh, colours, strict=True):
        pen.rectangle((left, top, left + width, top + height), outline=colour, width=max(text_size // 7, 1))
    placed = np.empty((0, 4))
    for (left, top, *_), colour, tag in zip(xywh, colours, tags, strict=True):
        if tag:
            size = np.array([font.getlength(tag) + 0.4 * text_size, 1.15 * text_size])
            corners = np.array([(left, top + (slide - 1) * size[1]) for slide in _SLIDES]).clip(0, image.size - size)
            options = np.column_stack([corners, np.tile(size, (len(corners), 1))])
            chosen = options[pairwise_iou(options, placed).sum(axis=1).round(3).argmin()]
            placed = np.vstack([placed, chosen])
            pen.rectangle((*chosen[:2], *(chosen[:2] + size)), fill=colour)
            pen.text(tuple(chosen[:2] + size / 2), tag, "white" if colour == BLUE else "black", font, anchor="mm")
