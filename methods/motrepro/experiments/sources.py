"""Where a split's videos are, and what a job that reads them depends on."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from motrepro.data.video import Video, files_for, open_video
from motrepro.errors import InputError
from motrepro.experiments.digests import content_digest, digest
from motrepro.experiments.job import Job
from motrepro.experiments.settings import DataSettings, Split


@dataclass(frozen=True)
class Sources:
    work: Path
    root: Path  # the data folder
    data: DataSettings
    split: Split

    def job(
        self, stage: str, label: str, settings: dict[str, Any], needs: dict[str, Job], **reads: Iterable[str]
    ) -> Job:
        """A job that reads the named videos' `frames`, `truth` or `detections`, and is told of no other video."""
        needs, videos, files, inputs = dict(needs), {}, {}, {}
        for part, names in reads.items():
            for name in names:
                if scene := self.data.scenes.get(name):
                    needs[f"video:{name}"] = drawn = Job(self.work, "draw", name, scene.model_dump(mode="json"))
                    videos[name] = drawn.folder / "video"
                else:
                    videos[name] = self.root / self.data.folders[name]
                if part == "detections":
                    files[name] = self._detection_file(name, videos[name])
                if not scene:
                    file = files[name] if part == "detections" else None
                    inputs[f"{name} {part}"] = _part_digest(videos[name], part, file, self.work / "digests")
        if files:
            ranges = {name: list(self.data.score_ranges[name]) for name in files if name in self.data.score_ranges}
            settings = settings | {"detections": self.split.detections, "score_ranges": ranges}
        return Job(self.work, stage, label, settings, needs, videos, files, inputs)

    def _detection_file(self, name: str, folder: Path) -> Path:
        if self.split.detections is None or name in self.data.scenes:
            return Video(name, folder).detections_path
        return files_for([_real_video(folder)], self.root / self.split.detections, ".txt")[0][1]


def check_files(jobs: Iterable[Job]) -> None:
    """Read every label and detection file that the jobs will, so that a bad one stops the run before any work."""
    readers = {(key, content): job for job in jobs for key, content in job.inputs.items()}
    for (key, _), job in readers.items():
        name, _, part = key.rpartition(" ")
        if part == "truth":
            job.task().ground_truth(name, "train")
        elif part == "detections":
            job.task().detections(name)


@cache
def _real_video(folder: Path) -> Video:
    if not folder.is_dir():
        raise InputError(
            f"{folder} is missing. Point to your data with `--config data=DIR`, or `make DATA=DIR`; "
            "docs/studies.md says what to download and where to put it."
        )
    video = open_video(folder)
    if not (video.length and video.frame_rate and video.frame_rate > 0):
        raise InputError(f"{folder / 'seqinfo.ini'} must give seqLength and frameRate: rank1 looks one second back.")
    return video


@cache
def _part_digest(folder: Path, part: str, detections: Path | None, memory: Path) -> str:
    video = _real_video(folder)
    if part == "frames":
        return content_digest(video.frame_paths(), memory)
    path = detections or video.ground_truth_path
    if not path.is_file():
        raise InputError(f"{path} is missing. Unpack the data set again.")
    labels = [file for file in [path.with_name("labels.txt")] if part == "truth" and file.exists()]
    return digest(
        [content_digest([path, *labels], memory), video.benchmark, video.length, video.frame_rate, video.size]
    )
