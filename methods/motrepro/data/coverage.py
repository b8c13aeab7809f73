"""Which of a video's frames a file covers. One for half of a video must not pass for the whole."""

from pathlib import Path

from motrepro.data.bdd100k import lists_every_frame
from motrepro.data.boxes import Boxes
from motrepro.data.splits import split_frames
from motrepro.data.video import Video

_SHORTEST_SPLIT_VIDEO = 20  # in a shorter video, tracks may well fall in one half by chance


def lone_half(path: Path, video: Video, tracks: Boxes, truth: Boxes, length: int) -> str | None:
    """The half that holds all of the tracks but not all of the objects, if there is one."""
    if not len(tracks) or not truth.is_scored().any() or length < _SHORTEST_SPLIT_VIDEO:
        return None
    if video.benchmark == "BDD100K" and path.suffix.lower() != ".txt" and lists_every_frame(path, video):
        return None
    for split in ("half-val", "half-train"):
        half = split_frames(split, length)
        if inside(covered(tracks), half) and not inside(covered(truth.scored()), half):
            return split
    return None


def covered(boxes: Boxes) -> range:
    return range(boxes.frames[0], boxes.frames[-1] + 1)


def inside(frames: range, others: range) -> bool:
    return others.start <= frames.start and frames.stop <= others.stop


def span(frames: range) -> str:
    return f"frames {frames.start} to {frames.stop - 1}"
