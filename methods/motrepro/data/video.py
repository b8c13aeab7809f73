"""Videos on disk. MOTChallenge's have a folder with seqinfo.ini, img1/, gt/gt.txt and det/det.txt, each optional.

The other benchmarks' videos are known by their frames' folder: see layouts.py.
"""

import configparser
import re
from dataclasses import dataclass, replace
from pathlib import Path

from motrepro.data.benchmarks import BENCHMARKS, MULTI_CLASS
from motrepro.data.images import images_in
from motrepro.data.layouts import layout_of
from motrepro.data.limits import MOST_FRAMES
from motrepro.errors import InputError
from motrepro.files import read_text

MOT17_DETECTORS = ("DPM", "FRCNN", "SDP")
_MOT17_COPY = re.compile(rf"(MOT17-\d\d)-({'|'.join(MOT17_DETECTORS)})")
_FRAME = re.compile(r"(\d+)\.(jpe?g|png)", re.IGNORECASE | re.ASCII)
_BDD100K_FRAME = re.compile(rf"[^.].*-{_FRAME.pattern}", _FRAME.flags)


@dataclass(frozen=True)
class Video:
    """What is known of a video. None stands for a fact that its folder does not give."""

    name: str
    folder: Path = Path()
    benchmark: str | None = None
    length: int | None = None
    frame_rate: float | None = None
    size: tuple[int, int] | None = None  # width, height
    frames_folder: str = "img1"
    labels: Path | None = None  # this and the next, where they are not in MOTChallenge's places
    detections: Path | None = None
    is_bare: bool = False  # the folder is a user's frames, of any names, or their video file

    @property
    def ground_truth_path(self) -> Path:
        return self.labels or self.folder / "gt" / "gt.txt"

    @property
    def detections_path(self) -> Path:
        return self.detections or self.folder / "det" / "det.txt"

    def numbered_frames(self) -> dict[int, Path]:
        """The images that are there, by the number in their names."""
        pattern = _BDD100K_FRAME if self.benchmark == "BDD100K" else _FRAME
        paths = (self.folder / self.frames_folder).glob("*")
        return {int(match[1]): path for path in paths if (match := pattern.fullmatch(path.name))}

    def frame_paths(self) -> list[Path]:
        """The image of every frame, in order."""
        if self.is_bare:
            return images_in(self.folder)
        folder, found = self.folder / self.frames_folder, self.numbered_frames()
        if not found:
            examples = {"KITTI": "000000.png", "BDD100K": f"{self.name}-0000001.jpg", "VisDrone": "0000001.jpg"}
            example = examples.get(self.benchmark or "", "000001.jpg")
            raise InputError(f"{folder} holds no frames. Expected {example} and so on.")
        first = {"KITTI": 0, "BDD100K": min(found)}.get(self.benchmark or "", 1)
        numbers = range(first, first + self.length if self.length else max(found) + 1)
        for number in numbers:
            if number not in found:
                raise InputError(f"{folder} lacks frame {number} of {len(numbers)}. Unpack the video again.")
        return [found[number] for number in numbers]


def open_video(folder: Path) -> Video:
    """Reads seqinfo.ini, and no other file."""
    name = folder.absolute().name
    if layout := layout_of(folder.absolute().parent):
        labels, detections = layout.labels_of(name), layout.detections / f"{name}{layout.ending}"
        video = Video(name, folder, layout.benchmark, None, layout.frame_rate, None, ".", labels, detections)
    else:
        video = Video(name, folder, benchmark_named(name) or benchmark_named(folder.absolute().parent.parent.name))
    path = folder / "seqinfo.ini"
    if not path.exists():
        return video
    try:
        parser = configparser.ConfigParser(interpolation=None)
        parser.read_string(read_text(path))
        info = parser["Sequence"]
        length, rate = info.getint("seqLength"), info.getfloat("frameRate")
        width, height = info.getint("imWidth"), info.getint("imHeight")
    except (configparser.Error, KeyError, ValueError) as error:
        raise InputError(f"{path}: expected a [Sequence] section of numbers ({error}). Mend or remove it.") from None
    if length is not None and not 0 < length <= MOST_FRAMES:
        raise InputError(f"{path}: seqLength is {length}, and must be from 1 to {MOST_FRAMES:,}. Mend it.")
    size = (width, height) if width and height else None
    frames_folder = info.get("imDir", video.frames_folder)
    return replace(video, length=length, frame_rate=rate or video.frame_rate, size=size, frames_folder=frames_folder)


def base_name(name: str) -> str:
    """MOT17 ships each video three times, once per detector.

    >>> base_name("MOT17-02-SDP")
    'MOT17-02'
    """
    return match[1] if (match := _MOT17_COPY.fullmatch(name)) else name


def benchmark_named(name: str) -> str | None:
    """Of the benchmarks in MOTChallenge's format. MOT15 has videos with KITTI in their names.

    >>> [benchmark_named(name) for name in ("MOT20-01", "dancetrack0004", "2DMOT2015", "KITTI-17")]
    ['MOT20', 'DanceTrack', 'MOT15', None]
    """
    plain = name.lower().replace("2dmot2015", "mot15")
    return next((one for one in BENCHMARKS if one not in MULTI_CLASS and plain.startswith(one.lower())), None)
