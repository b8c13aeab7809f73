"""Where a split's videos are, and what a job that reads them depends on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from motrepro.data.finding import files_for, videos_in
from motrepro.data.labels import results_ending
from motrepro.data.video import Video, open_video
from motrepro.errors import InputError
from motrepro.experiments.digests import content_digest, digest
from motrepro.experiments.job import Job
from motrepro.experiments.splits import DataSettings, Fold, Split


class Undownloaded(InputError):
    """Data is missing that the workflow can fetch."""

    def __init__(self, name: str) -> None:
        super().__init__(f"{name} has not been downloaded.")
        self.name = name


@dataclass(frozen=True)
class Sources:
    work: Path
    root: Path  # the data folder
    data: DataSettings
    split: Split

    @cached_property
    def folds(self) -> tuple[Fold, ...]:
        """The split's, with each set's videos in its place."""

        def expanded(names: Sequence[str]) -> tuple[str, ...]:
            return tuple(video for name in names for video in self._sets.get(name, [name]))

        folds = tuple(Fold(train=expanded(one.train), evaluate=expanded(one.evaluate)) for one in self.split.folds)
        self.split.check_held_out(folds)
        return folds

    def job(
        self, stage: str, label: str, settings: dict[str, Any], needs: dict[str, Job], **reads: Iterable[str]
    ) -> Job:
        """A job that reads the named videos' `frames`, `truth` or `detections`, and is told of no other video."""
        needs, videos, files, inputs = dict(needs), {}, {}, {}
        for part, names in reads.items():
            for name in names:
                if scene := self.data.scenes.get(name):
                    needs[f"video:{name}"] = drawn = Job(self.work, "draw", name, scene.model_dump(mode="json"))
                    videos[name] = scene.frames_folder(drawn.folder / "video")
                    continue
                videos[name] = (video := self._video(name)).folder
                if part == "detections" and self.split.detections:
                    folder = self.existing(self.split.detections)
                    files[f"{name} detections"] = files_for([video], folder, results_ending(video.benchmark))[0][1]
                inputs[f"{name} {part}"] = _part_digest(video, part, files.get(f"{name} {part}"), self._memory)
        if given := reads.get("detections"):
            ranges = {name: list(self.data.score_ranges[name]) for name in given if name in self.data.score_ranges}
            settings = settings | {"detections": self.split.detections, "score_ranges": ranges}
        return Job(self.work, stage, label, settings, needs, videos, files, inputs)

    def reading(self, job: Job, paths: dict[str, str]) -> Job:
        """The job, also reading these files or folders of the data folder."""
        return self.with_files(job, {key: self.existing(path) for key, path in paths.items()})

    def names_of(self, video: str) -> list[str]:
        """In the study, and as its folder has it."""
        return [video] if video in self.data.scenes else [video, self._video(video).name]

    def with_files(self, job: Job, files: dict[str, Path]) -> Job:
        """The job, also reading these files or folders."""
        return job.with_files(files, {key: _whole_digest(path, self._memory) for key, path in files.items()})

    def existing(self, path: str) -> Path:
        if not (found := self.root / Path(path).expanduser()).exists():
            raise self._missing(path)
        return found

    @property
    def _memory(self) -> Path:
        return self.work / "digests"

    @cached_property
    def _sets(self) -> dict[str, dict[str, str]]:
        """Each of the split's sets, with the path of each of its videos."""
        named, sets = {name for fold in self.split.folds for name in fold.train + fold.evaluate}, {}
        for name, one in self.data.sets.items():
            if name in named:
                if not (videos := _videos_in(self.root / one.folder)):
                    raise self._missing(one.folder)
                sets[name] = {video: f"{one.folder}/{video}" for video in list(videos)[:: one.every]}
        return sets

    def _video(self, name: str) -> Video:
        path = self.data.folders.get(name) or next(paths[name] for paths in self._sets.values() if name in paths)
        if (video := _real_video(self.root / path)) is None:
            raise self._missing(path)
        return video

    def _missing(self, path: str) -> InputError:
        top = Path(path).parts[0]
        if top in self.data.downloads and not any((self.root / top / "train").glob("*")):
            return Undownloaded(top)
        advice = "".join(f" {text}" for start, text in self.data.advice.items() if Path(path).is_relative_to(start))
        return InputError(
            f"{self.root / path} is missing.{advice} If your data is elsewhere, point to it: motrepro takes "
            "--data DIR, snakemake --config data=DIR, and make DATA=DIR. docs/data.md lists what each target needs."
        )


def forget_data() -> None:
    """A process looks at each file once. After a download, what was missing is there."""
    for remembered in (_videos_in, _real_video, _part_digest, _whole_digest):
        remembered.cache_clear()


_videos_in = cache(videos_in)


@cache
def _real_video(folder: Path) -> Video | None:
    video = open_video(folder)
    if not folder.is_dir() and not video.ground_truth_path.exists():
        return None
    if not video.labels and not (video.length and video.frame_rate and video.frame_rate > 0):
        raise InputError(f"{folder / 'seqinfo.ini'} must give seqLength and frameRate: rank1 looks one second back.")
    return video


@cache
def _part_digest(video: Video, part: str, file: Path | None, memory: Path) -> str:
    if part == "frames":
        return content_digest(video.frame_paths(), memory)
    path = file or (video.ground_truth_path if part == "truth" else video.detections_path)
    if not path.is_file():
        raise InputError(f"{path} is missing. Unpack the data set again.")
    labels = [file for file in [path.with_name("labels.txt")] if part == "truth" and file.exists()]
    length = video.length or len(video.numbered_frames())
    return digest([content_digest([path, *labels], memory), video.benchmark, length, video.frame_rate, video.size])


@cache
def _whole_digest(path: Path, memory: Path) -> str:
    files = sorted(file for file in path.rglob("[!.]*") if file.is_file()) if path.is_dir() else [path]
    if not files:
        raise InputError(f"{path} is empty. Unpack the data set again.")
    return content_digest(files, memory)
