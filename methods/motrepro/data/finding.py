"""Find the videos in a folder, and each video's file in another."""

from collections.abc import Iterable
from pathlib import Path

from motrepro.data.layouts import USUAL_SETS, layout_of
from motrepro.data.scalabel import read_clips
from motrepro.data.video import Video, base_name, benchmark_named, open_video
from motrepro.errors import InputError


def video_of_file(path: Path) -> Video:
    """The video that a lone gt.txt, det.txt or NAME.txt in MOTChallenge's format belongs to."""
    if (part := path.absolute().parent.name) in ("gt", "det") and path.stem.startswith(part):
        return open_video(path.absolute().parent.parent)
    return Video(path.stem, path.parent, benchmark_named(path.stem))


def videos_in(folder: Path) -> dict[str, Path]:
    """Each video of a set such as BDD100K/images/track/val, with what `open_video` takes. Frames or labels will do."""
    inside = [path for path in folder.glob("[!.]*") if path.is_dir()]
    if layout := layout_of(folder):
        names = [path.name for path in inside] + layout.labelled_names()
        if not names and layout.file_for_all.is_file():
            names = names_in(layout.file_for_all)
    else:
        names = [path.name for path in inside if _is_video(path)]
    return {name: folder / name for name in sorted(names)}


def find_videos(root: Path) -> list[Video]:
    """The videos in `root`, which is one video's folder, a folder of them, or a benchmark's folder; maybe none."""
    if not root.is_dir():
        raise InputError(f"{root} is not a folder.")
    if _is_video(root) or layout_of(root.absolute().parent):
        return [open_video(root)]
    for folder in (root, root / "train", *(root / name for name in USUAL_SETS if layout_of(root / name))):
        if found := videos_in(folder):
            return [open_video(path) for path in found.values()]
    return []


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


def names_in(path: Path) -> list[str]:
    """The videos in one of BDD100K's files."""
    return [name or path.stem for name in read_clips(path) or [None]]


def _is_video(folder: Path) -> bool:
    return any((folder / part).exists() for part in ("seqinfo.ini", "gt/gt.txt", "det/det.txt", "img1"))
