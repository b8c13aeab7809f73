"""BDD100K's box tracking files. Their frames count from 0, or in a clip from wherever it was cut."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from motrepro.data.benchmarks import CLASS_NAMES, IGNORE_REGION
from motrepro.data.boxes import Boxes
from motrepro.data.checks import from_corners
from motrepro.data.scalabel import Clip, read_clips
from motrepro.data.table import Table
from motrepro.data.video import Video
from motrepro.errors import InputError

_NO_CLIP = Clip([], Table(np.empty((0, 9)), ""))


def read_labels(path: Path, video: Video) -> Table:
    clip, indices = _clip(path, video), frame_indices(video)
    if missing := set(indices) - set(clip.indices):
        raise InputError(
            f"{path} lacks frameIndex {min(missing)} of {video.name}. Labels list every frame, also one with no box."
        )
    table = _table(clip, video, indices)
    table.values[table.values[:, 8] != 0, 7] = IGNORE_REGION
    table.values[:, 6] = 1
    return table


def read_results(path: Path, video: Video) -> Table:
    return _table(_clip(path, video), video, frame_indices(video))


def labelled_length(video: Video) -> int:
    return len(frame_indices(video))


def lists_every_frame(path: Path, video: Video) -> bool:
    return _clip(path, video).indices == list(frame_indices(video))


def frame_indices(video: Video) -> range:
    """What the files call the video's frames. The number in an image's name is its index plus 1."""
    listed = [number - 1 for number in video.numbered_frames()] or _clip(video.ground_truth_path, video).indices
    return range(min(listed), max(listed) + 1) if listed else range(0)


def results_text(video: Video, tracks: Boxes, frames: range) -> str:
    """The server wants an entry for every frame, also one with no track."""
    first, rows = frame_indices(video).start, tracks.by_frame()
    corners = np.column_stack([tracks.xywh[:, :2], tracks.xywh[:, :2] + tracks.xywh[:, 2:]]).round(2).tolist()
    columns = zip(tracks.ids.tolist(), tracks.classes.tolist(), tracks.scores.round(4).tolist(), corners, strict=True)
    labels: list[dict[str, Any]] = [
        {
            "id": str(identity),
            "category": CLASS_NAMES[number],
            "score": score,
            "box2d": dict(zip(("x1", "y1", "x2", "y2"), box, strict=True)),
        }
        for identity, number, score, box in columns
    ]
    entries = [
        {
            "name": image_name(video.name, first + frame - 1),
            "videoName": video.name,
            "frameIndex": first + frame - 1,
            "index": first + frame - 1,  # as TrackEval spells it
            "labels": labels[rows[frame]] if frame in rows else [],
        }
        for frame in frames
    ]
    return "[\n" + ",\n".join(json.dumps(entry, separators=(",", ":")) for entry in entries) + "\n]\n"


def image_name(video: str, index: int) -> str:
    return f"{video}-{index + 1:07d}.jpg"


def _clip(path: Path, video: Video) -> Clip:
    if not (clips := read_clips(path)):
        return _NO_CLIP
    for name in (video.name, video.folder.name, None):
        if name in clips:
            return clips[name]
    raise InputError(
        f"{path} has no frame of {video.name}, but some of {next(iter(clips))}. "
        "Add that video's frames, or name only the videos that you have."
    )


def _table(clip: Clip, video: Video, indices: range) -> Table:
    if outside := [index for index in clip.indices if index not in indices]:
        raise InputError(
            f"{clip.table.source} has frameIndex {outside[0]}, but {video.name} runs from {indices.start} to "
            f"{indices.stop - 1}. Number the frames as the labels do, and check that no image is missing."
        )
    return from_corners(replace(clip.table, values=clip.table.values + np.eye(9)[0] * (1 - indices.start)))
