"""What a path on the command line stands for: a data set, a video, a folder of files, or one file."""

from dataclasses import replace
from pathlib import Path

from motrepro.data.benchmarks import MULTI_CLASS, check_benchmark
from motrepro.data.finding import files_for, find_videos, names_in, video_of_file
from motrepro.data.images import holds_frames
from motrepro.data.labels import results_ending
from motrepro.data.layouts import benchmark_of_file, layout_of
from motrepro.data.video import Video
from motrepro.errors import InputError


def given_videos(path: Path, benchmark: str | None = None) -> dict[Video, Path | None]:
    """Each video, with its file where `path` holds loose files. `benchmark` overrides what names and folders say."""
    check_benchmark(benchmark)
    found: dict[Video, Path | None] = dict.fromkeys(find_videos(path)) if path.is_dir() else {}
    # Beside videos that have labels or detections, a text file is only a read-me.
    if not any(video.labels or video.ground_truth_path.exists() or video.detections_path.exists() for video in found):
        files = _loose_files(path) if path.is_dir() else [path]
        loose = [(video, file) for file in files for video in _videos_of(file, benchmark, len(files) == 1)]
        found = dict(loose) or found
        for video, file in loose:
            if found[video] != file:
                raise InputError(f"{file} and {found[video]} are both for {video.name}. Name one of the two.")
    if not found:
        raise InputError(
            f"{path} holds no videos. Expected folders with gt/gt.txt, det/det.txt or seqinfo.ini; "
            "the folder of KITTI, BDD100K or a VisDrone set; or a file for each video."
        )
    return {replace(video, benchmark=benchmark or video.benchmark): file for video, file in found.items()}


def lone_recording(path: Path, benchmark: str | None = None) -> Video | None:
    """The video, if `path` is a video file or a bare folder of frames."""
    if not holds_frames(path) or (path.is_dir() and find_videos(path)):
        return None
    from motrepro.data.recording import open_recording  # imports Pillow and PyAV

    name = path.absolute().name if path.is_dir() else path.stem
    return Video(name, path, benchmark, len(open_recording(path).names), frames_folder=".", is_bare=True)


def results_for(videos: list[Video], path: Path) -> list[tuple[Video, Path]]:
    """Pair each video with its file of tracks or detections. Only BDD100K's files may hold several videos."""
    ending = results_ending(videos[0].benchmark)
    if path.is_dir():
        return files_for(videos, path, ending)
    if len(videos) > 1 and ending != ".json":
        raise InputError(f"there are {len(videos)} videos, so {path} must be a folder with NAME{ending} for each.")
    return [(video, path) for video in videos]


def _loose_files(root: Path) -> list[Path]:
    """NAME.txt or NAME.json for each video, whichever there are more of. BDD100K's labels/ stands for its val/."""
    if (layout := layout_of(root / ".." / "sequences")) and layout.labels.name == root.absolute().name:  # VisDrone's
        return sorted(root / f"{name}{layout.ending}" for name in layout.labelled_names())
    for folder in (root, root / "val", root / "box_track_20" / "val"):
        texts = [path for path in folder.glob("[!.]*.txt") if path.name != "labels.txt" and folder == root]
        if files := max(texts, list(folder.glob("[!.]*.json")), key=len):
            return sorted(files)
    return []


def _videos_of(file: Path, benchmark: str | None, is_alone: bool) -> list[Video]:
    benchmark = benchmark or benchmark_of_file(file)
    if benchmark not in MULTI_CLASS:
        return [video_of_file(file)]
    names = names_in(file) if benchmark == "BDD100K" and is_alone else [file.stem]
    return [Video(name, file.parent / name, benchmark, labels=file) for name in names]
