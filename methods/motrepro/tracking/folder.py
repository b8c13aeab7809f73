"""Track a user's folder of videos."""

import logging
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from motrepro.data.boxes import Boxes
from motrepro.data.mot import read_detections, read_ground_truth
from motrepro.data.splits import split_frames
from motrepro.data.video import Video, files_for, find_videos, video_of_file
from motrepro.errors import InputError
from motrepro.tracking.tracker import Tracker, unit_embeddings

logger = logging.getLogger(__name__)


def detection_files(data: Path, detections: Path | None) -> list[tuple[Video, Path]]:
    """`data` is a folder of videos, or one file of detections."""
    if data.is_file() and detections is None:
        return [(video_of_file(data), data)]
    videos = find_videos(data)
    return files_for(videos, detections, ".txt") if detections else [(video, video.detections_path) for video in videos]


def track_files(
    files: list[tuple[Video, Path]],
    tracker: str,
    settings: Mapping[str, object],
    split: str,
    embeddings: Path | None,
    score_range: tuple[float, float] | None,
) -> Iterator[tuple[Video, np.ndarray]]:
    """Each video's rows of frame, id, x, y, w, h, score."""
    for video, path in files:
        fresh = Tracker(tracker, benchmark=video.benchmark, **settings)
        boxes = read_detections(path, video, score_range)
        vectors = _read_embeddings(files_for([video], embeddings, ".npy")[0][1], boxes) if embeddings else None
        rows = fresh.run(boxes, split_frames(split, _length(video, boxes, split)), vectors)
        if not len(rows):
            logger.warning("%s gave no tracks. Check its scores, and the settings high_score and max_aspect.", path)
        yield video, rows


def _length(video: Video, detections: Boxes, split: str) -> int:
    """Where seqinfo.ini is missing, the split must fall where `motrepro score` will put it."""
    if video.length is None and split != "all" and video.ground_truth_path.exists():
        return int(read_ground_truth(video.ground_truth_path, video).frames[-1])
    return video.length or int(detections.frames.max(initial=0))


def _read_embeddings(path: Path, detections: Boxes) -> np.ndarray:
    try:
        vectors = np.load(path)
    except (OSError, ValueError, EOFError):
        raise InputError(f"{path} is not an array of numbers in NumPy's format. Write it with numpy.save.") from None
    return unit_embeddings(vectors, len(detections), str(path))[detections.source_rows]
