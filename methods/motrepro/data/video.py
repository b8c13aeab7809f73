"""Videos in MOTChallenge's folder layout: seqinfo.ini, img1/, gt/gt.txt and det/det.txt, each optional."""

import configparser
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from motrepro.errors import InputError
from motrepro.files import read_text

BENCHMARKS = ("MOT15", "MOT16", "MOT17", "MOT20", "DanceTrack")
_IMAGE_ENDINGS = (".jpg", ".jpeg", ".png")
_MOT17_COPY = re.compile(r"(MOT17-\d\d)-(DPM|FRCNN|SDP)")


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

    @property
    def ground_truth_path(self) -> Path:
        return self.folder / "gt" / "gt.txt"

    @property
    def detections_path(self) -> Path:
        return self.folder / "det" / "det.txt"

    def frame_paths(self) -> list[Path]:
        """The image of every frame, in order."""
        folder = self.folder / self.frames_folder
        found = {int(path.stem): path for path in folder.glob("[0-9]*") if _is_frame(path)}
        if not found:
            raise InputError(f"{folder} holds no frames. Expected 000001.jpg, 000002.jpg and so on.")
        numbers = range(1, (self.length or max(found)) + 1)
        for number in numbers:
            if number not in found:
                raise InputError(f"{folder} lacks frame {number} of {len(numbers)}. Unpack the video again.")
        return [found[number] for number in numbers]


def open_video(folder: Path) -> Video:
    name = folder.absolute().name
    benchmark = benchmark_named(name) or benchmark_named(folder.absolute().parent.parent.name)
    path = folder / "seqinfo.ini"
    if not path.exists():
        return Video(name, folder, benchmark)
    try:
        parser = configparser.ConfigParser(interpolation=None)
        parser.read_string(read_text(path))
        info = parser["Sequence"]
        length, rate = info.getint("seqLength"), info.getfloat("frameRate")
        width, height = info.getint("imWidth"), info.getint("imHeight")
    except (configparser.Error, KeyError, ValueError) as error:
        raise InputError(f"{path}: expected a [Sequence] section of numbers ({error}). Mend or remove it.") from None
    size = (width, height) if width and height else None
    return Video(name, folder, benchmark, length, rate, size, info.get("imDir", "img1"))


def video_of_file(path: Path) -> Video:
    """The video that a lone gt.txt, det.txt or NAME.txt belongs to."""
    if path.absolute().parent.name in ("gt", "det"):
        return open_video(path.absolute().parent.parent)
    return Video(path.stem, path.parent, benchmark_named(path.stem))


def find_videos(root: Path) -> list[Video]:
    """The videos in `root`, which is one video's folder, a folder of them, or a benchmark's folder with train/."""
    if not root.is_dir():
        raise InputError(f"{root} is not a folder.")
    for folders in ([root], sorted(root.glob("[!.]*")), sorted(root.glob("train/[!.]*"))):
        if videos := [open_video(folder) for folder in folders if _is_video(folder)]:
            return videos
    raise InputError(f"{root} holds no videos. Expected folders with gt/gt.txt, det/det.txt or seqinfo.ini.")


def base_name(name: str) -> str:
    """MOT17 ships each video three times, once per detector.

    >>> base_name("MOT17-02-SDP")
    'MOT17-02'
    """
    return match[1] if (match := _MOT17_COPY.fullmatch(name)) else name


def files_for(videos: Iterable[Video], folder: Path, ending: str) -> list[tuple[Video, Path]]:
    """Pair each video with its file in `folder`. Of MOT17's three copies of a video, one is enough."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Expected one that holds NAME{ending} for each video.")
    copies: dict[str, list[Video]] = {}
    for video in videos:
        copies.setdefault(base_name(video.name), []).append(video)
    pairs = []
    for name, group in copies.items():
        found = [(video, path) for video in group if (path := folder / f"{video.name}{ending}").exists()]
        if not found:
            usual = next((video for video in group if video.name.endswith("FRCNN")), group[0])
            if not (path := folder / f"{name}{ending}").exists():
                raise InputError(
                    f"{folder} has no {usual.name}{ending}. Add it, or name only the videos that you have."
                )
            found = [(usual, path)]
        pairs += found
    return pairs


def benchmark_named(name: str) -> str | None:
    """
    >>> [benchmark_named(name) for name in ("MOT20-01", "dancetrack0004", "2DMOT2015", "car park")]
    ['MOT20', 'DanceTrack', 'MOT15', None]
    """
    plain = name.lower().replace("2dmot2015", "mot15")
    return next((benchmark for benchmark in BENCHMARKS if plain.startswith(benchmark.lower())), None)


def _is_video(folder: Path) -> bool:
    return any((folder / part).exists() for part in ("seqinfo.ini", "gt/gt.txt", "det/det.txt", "img1"))


def _is_frame(path: Path) -> bool:
    return path.suffix.lower() in _IMAGE_ENDINGS and path.stem.isdigit()
