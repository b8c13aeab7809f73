"""`motrepro train`: U2MOT on a user's own frames and boxes."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Protocol

import numpy as np

from motrepro.data.benchmarks import MULTI_CLASS
from motrepro.data.boxes import Boxes
from motrepro.data.checks import check_in_pixels, checked_boxes, checked_detections
from motrepro.data.given import given_videos, lone_recording, results_for
from motrepro.data.labels import read_found
from motrepro.data.limits import MOST_TRAINING_FRAMES
from motrepro.data.mot import COLUMNS, read_columns
from motrepro.data.recording import recording_of
from motrepro.data.splits import split_frames
from motrepro.data.video import Video, base_name
from motrepro.errors import InputError
from motrepro.models.embedder import Embedder, EmbedderSettings, seen
from motrepro.models.heads import initial_head
from motrepro.models.maps import open_maps, write_maps
from motrepro.models.settings import BackboneSettings, HeadSettings
from motrepro.u2mot.settings import LabellingSettings, TrainingSettings
from motrepro.u2mot.training import train


class Method(Protocol):
    """The part of a study's settings that is used."""

    backbone: BackboneSettings
    head: HeadSettings
    training: TrainingSettings
    labelling: LabellingSettings


def box_files(data: Path, boxes: Path | None, benchmark: str | None) -> list[tuple[Video, Path]]:
    """Without `boxes`, each video's labels, or else its detections. Of MOT17's three copies of a video, one."""
    lone = lone_recording(data, benchmark)
    if lone and not boxes:
        raise InputError(f"{data} holds frames but no boxes. Name a file of them with --boxes.")
    if not lone and data.is_file():
        raise InputError(f"{data} is not a video. Name the frames or the video first, and the boxes with --boxes.")
    videos = [lone] if lone else list(given_videos(data, benchmark))
    files = results_for(videos, boxes) if boxes else [(video, _own_boxes(video)) for video in videos]
    return list({base_name(video.name): (video, path) for video, path in files}.values())


def training_boxes(
    video: Video, path: Path, split: str, min_score: float, score_range: tuple[float, float] | None
) -> Boxes:
    """Those that are fit to learn from, without their ids."""
    video = replace(video, length=len(recording_of(video).names))
    if video.benchmark in MULTI_CLASS:
        boxes = read_found(path, video, score_range)
    elif (table := read_columns(path)).values.shape[1] == len(COLUMNS):  # no scores
        boxes = checked_boxes(table, video)
    else:
        boxes = checked_detections(table, video, score_range)
    check_in_pixels(boxes, path)
    boxes = boxes[(boxes.scores >= min_score) & (boxes.xywh[:, 2:] > 0).all(axis=1)]
    boxes = boxes.within(split_frames(split, video.length or 0))
    shown, counts = np.unique(boxes.frames, return_counts=True)
    if not (np.diff(shown) == 1).any() or counts.max() < 2:
        raise InputError(
            f"{path} has too little to learn from: that takes boxes in neighbouring frames, and frames with two boxes. "
            f"Only those with a score of at least {min_score:g} count (--min-score)."
        )
    return replace(boxes.by_place(), ids=np.full(len(boxes), -1))


def trained_embedder(footage: Sequence[tuple[Video, Boxes]], method: Method, seed: int, scratch: Path) -> Embedder:
    """The backbone's maps are kept in a temporary folder in `scratch`."""
    spans = [range(boxes.frames[0], boxes.frames[-1] + 1) for _, boxes in footage]
    if (frames := sum(map(len, spans))) > MOST_TRAINING_FRAMES:
        raise InputError(
            f"these are {frames:,} frames, and each takes a megabyte of disk. Give at most {MOST_TRAINING_FRAMES:,}."
        )
    scratch.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=scratch, prefix=".maps-") as hidden:
        videos = []
        for place, ((video, boxes), span) in enumerate(zip(footage, spans, strict=True)):
            (folder := Path(hidden, str(place))).mkdir()
            write_maps(folder, seen(method.backbone, video, span), len(span))
            videos.append((open_maps(folder), replace(boxes, frames=boxes.frames - span.start + 1)))
        settings = EmbedderSettings(backbone=method.backbone, channels=videos[0][0].channels, head=method.head)
        head = initial_head(method.head, videos, seed)
        train(head, videos, method.training, method.labelling, seed)
    return Embedder(settings, head)


def _own_boxes(video: Video) -> Path:
    for path in (video.ground_truth_path, video.detections_path):
        if path.exists():
            return path
    raise InputError(f"{video.folder} has neither gt/gt.txt nor det/det.txt. Name the boxes with --boxes.")
