"""Read the files that a row takes from its user, and refuse those that are not for the table's frames."""

from pathlib import Path

from motrepro.data.benchmarks import MULTI_CLASS
from motrepro.data.boxes import Boxes
from motrepro.data.coverage import covered, inside, lone_half, span
from motrepro.data.labels import read_found, read_results
from motrepro.data.plain import is_plain, read_plain_detections, read_plain_tracks
from motrepro.errors import InputError
from motrepro.experiments.own.finding import file_key
from motrepro.experiments.task import Task


def has_own(task: Task, kind: str) -> bool:
    return kind in task.settings.get("own", {})


def own_path(task: Task, kind: str, seed: int, fold: int, name: str) -> Path:
    return Path(task.files[file_key(kind, seed, fold, name)])


def own_detections(task: Task, seed: int, fold: int, name: str) -> tuple[Boxes, int]:
    """Those in the evaluated frames, and how many rows the file has."""
    path = own_path(task, "detections", seed, fold, name)
    video, frames = task.video(name), task.frames(name, "evaluate")
    if path.suffix == ".json":
        boxes = read_found(path, video)
    else:
        boxes = read_plain_detections(path, video, with_classes=video.benchmark in MULTI_CLASS)
    if len(boxes) and covered(boxes)[-1] <= frames.start:
        raise _other_frames(path, boxes, frames)
    _check_no_lone_half(task, name, path, boxes)
    return boxes.within(frames), len(boxes)


def own_results(task: Task, seed: int, fold: int, name: str) -> Boxes:
    path, video = own_path(task, "results", seed, fold, name), task.video(name)
    tracks = (read_plain_tracks if is_plain(path, video) else read_results)(path, video)
    if len(tracks) and not inside(covered(tracks), frames := task.frames(name, "evaluate")):
        raise _other_frames(path, tracks, frames)
    _check_no_lone_half(task, name, path, tracks)
    return tracks


def check_own_files(task: Task) -> None:
    for seed, number, fold in task.runs():
        for name in fold["evaluate"]:
            for kind, read in (("detections", own_detections), ("results", own_results)):
                if has_own(task, kind):
                    read(task, seed, number, name)


def _other_frames(path: Path, boxes: Boxes, frames: range) -> InputError:
    counts_from_one = frames.start > 1 and covered(boxes)[-1] <= len(frames)
    advice = f"If it counts those from 1, add {frames.start - 1} to each." if counts_from_one else "Track those alone."
    return InputError(f"{path} covers {span(covered(boxes))}, but the table evaluates {span(frames)}. {advice}")


def _check_no_lone_half(task: Task, name: str, path: Path, boxes: Boxes) -> None:
    video, frames = task.video(name), task.frames(name, "evaluate")
    whole = len(frames) == video.length and video.ground_truth_path.exists() and "partial" not in task.settings["own"]
    if whole and lone_half(path, video, boxes, task.ground_truth(name, "evaluate"), len(frames)):
        raise InputError(
            f"{path} covers only {span(covered(boxes))}, and the table evaluates all {len(frames)}. Give the whole "
            "video; or, to count the rest as missed, set own.partial to true."
        )
