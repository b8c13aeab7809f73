"""Track a user's folder of videos."""

import logging
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from motrepro.data.benchmarks import MULTI_CLASS
from motrepro.data.boxes import Boxes
from motrepro.data.embeddings import read_embeddings
from motrepro.data.finding import files_for
from motrepro.data.given import given_videos, lone_recording, results_for
from motrepro.data.labels import read_found, read_truth, results_ending, results_file_text, video_length
from motrepro.data.splits import split_frames
from motrepro.data.video import Video, base_name
from motrepro.errors import InputError
from motrepro.files import write_text
from motrepro.tracking.classes import classified_tracks
from motrepro.tracking.tracker import Tracker

logger = logging.getLogger(__name__)
# From a video, all of its detections and the frames to track, to a row for each detection.
Embed = Callable[[Video, Boxes, range], np.ndarray]


def detection_files(data: Path, detections: Path | None, benchmark: str | None = None) -> list[tuple[Video, Path]]:
    """`data` holds videos; or frames or labels, if `detections` are given; or else the detections themselves."""
    if video := lone_recording(data, benchmark):
        if not detections:
            raise InputError(f"{data} holds frames but no boxes. Name a file of them with --detections.")
        return results_for([video], detections)
    videos = given_videos(data, benchmark)
    if detections:
        return results_for(list(videos), detections)
    files = [(video, file or video.detections_path) for video, file in videos.items()]
    for video, path in files:
        if video.benchmark in MULTI_CLASS and not path.exists():
            raise InputError(f"{video.benchmark} comes with no detections. Give yours with --detections.")
    return files


@dataclass(frozen=True)
class Options:
    """Those of `motrepro track`."""

    tracker: str
    settings: Mapping[str, object]
    split: str
    embed: Embed | None
    camera_motion: str | None
    score_range: tuple[float, float] | None


def track_file(video: Video, path: Path, options: Options) -> tuple[Boxes, range]:
    """The video's tracks, and the frames that were tracked."""
    tracker = Tracker(options.tracker, benchmark=video.benchmark, **options.settings)
    if video.benchmark in MULTI_CLASS:
        video = replace(video, length=video_length(video))
    boxes = read_found(path, video, options.score_range)
    frames = split_frames(options.split, _length(video, boxes, options.split))
    embeddings = options.embed(video, boxes, frames) if options.embed else None
    camera_motion = _camera_motion(video, boxes, frames, options.camera_motion) if options.camera_motion else None
    rows = tracker.run(boxes, frames, embeddings, camera_motion)
    if not len(rows):
        logger.warning("note: %s gave no tracks. Check its scores, and the settings high_score and max_aspect.", path)
    return classified_tracks(rows, boxes), frames


def write_results(
    out: Path, tracked: Mapping[Video, tuple[Boxes, range]], sources: Collection[Path], overwrite: bool
) -> list[Path]:
    """No file is written unless all can be. `sources` hold the detections."""
    results = {
        out / f"{video.name}{results_ending(video.benchmark)}": results_file_text(video, tracks, frames)
        for video, (tracks, frames) in tracked.items()
    }
    for path, text in results.items():
        if path.exists() and any(path.samefile(source) for source in sources):
            raise InputError(f"{path} holds the detections. Choose another folder for --out.")
        if path.exists() and any(path.resolve() == video.ground_truth_path.resolve() for video in tracked):
            raise InputError(f"{path} holds the labels. Choose another folder for --out.")
        if path.exists() and not overwrite and path.read_bytes() != text.encode():
            raise InputError(f"{path} holds other results. Choose another folder for --out, or add --overwrite.")
    for path, text in results.items():
        write_text(path, text)
    return list(results)


def stored_embeddings(folder: Path, video: Video, detections: Boxes, frames: range) -> np.ndarray:
    [(_, path)] = files_for([video], folder, ".npy")
    return read_embeddings(path, len(detections))[detections.source_rows]


def _length(video: Video, detections: Boxes, split: str) -> int:
    """Where seqinfo.ini is missing, the split must fall where `motrepro score` will put it."""
    if video.length is None and split != "all" and video.ground_truth_path.exists():
        return int(read_truth(video).frames[-1])
    return video.length or int(detections.frames.max(initial=0))


def _camera_motion(video: Video, detections: Boxes, frames: range, source: str) -> np.ndarray:
    from motrepro.tracking.camera_motion import estimate_camera_motion, read_camera_motion  # imports SciPy

    if source == "estimate":
        return estimate_camera_motion(video, detections, frames)
    path = Path(source)
    if not path.exists():
        raise InputError(f"--camera-motion takes 'estimate' or a folder, and {source} is neither.")
    as_botsort_names_it = path / f"GMC-{base_name(video.name)}.txt"
    path = as_botsort_names_it if as_botsort_names_it.exists() else files_for([video], path, ".txt")[0][1]
    return read_camera_motion(path, frames.stop - 1)
