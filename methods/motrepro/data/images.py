"""A user's folder of frames, whatever their names."""

import re
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Any

from motrepro.errors import InputError

_VIDEO_ENDINGS = (".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".mts", ".ts", ".wmv")
_IMAGE_ENDINGS = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp")


def holds_frames(path: Path) -> bool:
    return bool(images_by_name(path)) if path.is_dir() else path.suffix.lower() in _VIDEO_ENDINGS


def images_by_name(folder: Path) -> list[Path]:
    """With numbers by value, so that frame2 comes before frame10."""
    return sorted((path for path in folder.glob("[!.]*") if path.suffix.lower() in _IMAGE_ENDINGS), key=_parts)


def images_in(folder: Path) -> list[Path]:
    """For boxes that count frames from 1. A gap in the images' numbers would shift every later frame."""
    if not folder.is_dir():
        raise InputError(f"{folder} is a video file, and this needs images. Unpack its frames into a folder.")
    paths = images_by_name(folder)
    numbers = [part for path in paths for part in _parts(path)[-2:-1]]
    steps = [after - before for before, after in pairwise(numbers)] if len(numbers) == len(paths) else []
    if steps and median(steps) == 1 and (gaps := [place for place, step in enumerate(steps) if step != 1]):
        raise InputError(
            f"{folder} goes from {paths[gaps[0]].name} to {paths[gaps[0] + 1].name}. Restore the frames between."
        )
    return paths


def _parts(path: Path) -> list[Any]:
    """Text and numbers, in turn."""
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"([0-9]+)", path.name))]
