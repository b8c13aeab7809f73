"""Track one video as a row's settings say."""

import numpy as np

from motrepro.data.boxes import Boxes
from motrepro.experiments.task import Task
from motrepro.tracking.camera_motion import estimate_camera_motion
from motrepro.tracking.classes import classified_tracks
from motrepro.tracking.settings import TrackerSettings
from motrepro.tracking.tracker import Tracker


def tracked(task: Task, seed: int, name: str, frames: range, boxes: Boxes, embeddings: np.ndarray | None) -> Boxes:
    """`frames` that skip stand for the low frame rate."""
    video, own = task.video(name), task.settings["video_trackers"].get(name, {})
    settings = task.settings["tracker"] | own | {"seed": seed}
    if frames.step > 1:
        limits = {key: value for key, value in task.settings["low_frame_rate"].items() if key != "step"}
        settings["buffer"] = TrackerSettings(**settings).resolved(video.benchmark).buffer // frames.step
        settings |= limits if settings["name"] == "u2mot" else {}
    motion = estimate_camera_motion(video, boxes, frames) if task.settings["camera_motion"] else None
    rows = Tracker(benchmark=video.benchmark, **settings).run(boxes, frames, embeddings, motion)
    return classified_tracks(rows, boxes)
