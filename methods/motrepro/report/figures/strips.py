"""Tracks on three frames of each of a few videos: the layout of Figures A6 and A7."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from motrepro.experiments.task import Task
from motrepro.report.drawing import tracks_on_frame
from motrepro.report.figures.style import figure, show

_TEXT_SIZE = 28


class Strip(NamedTuple):
    video: str
    rows: np.ndarray  # of frame, id, x, y, w, h
    class_names: np.ndarray | None = None


def draw_strips(task: Task, strips: Sequence[Strip]) -> None:
    """The frames are each video's middle one, and those a second before and after it."""
    with figure(task, 1.55 * len(strips)) as body:
        for line, (name, rows, class_names) in zip(body.subplots(len(strips), 3, squeeze=False), strips, strict=True):
            video, frames = task.video(name), task.frames(name, "evaluate")
            places = (len(frames) // 2 + np.array([-1, 0, 1]) * round(video.frame_rate or 1)).clip(0, len(frames) - 1)
            for axes, frame in zip(line, (frames[place] for place in places), strict=True):
                shown = rows[:, 0] == frame
                names = None if class_names is None else class_names[shown].tolist()
                show(
                    axes,
                    tracks_on_frame(video.frame_paths()[frame - 1], rows[shown], names, _TEXT_SIZE),
                    f"{name}, frame {frame}",
                )
