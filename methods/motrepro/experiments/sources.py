"""Where a study's videos are, and what a job that reads them depends on."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from motrepro.data.mot import read_detections, read_ground_truth
from motrepro.data.video import Video, open_video
from motrepro.errors import InputError
from motrepro.experiments.digests import content_digest, digest
from motrepro.experiments.job import Job
from motrepro.experiments.settings import DataSettings


@dataclass(frozen=True)
class Sources:
    work: Path
    root: Path  # the data folder
    data: DataSettings

    def job(
        self,
        stage: str,
        label: str,
        settings: dict[str, Any],
        needs: dict[str, Job],
        **reads: Iterable[str],
    ) -> Job:
        """A job that reads the named videos' `frames`, `truth` or `detections`, and is told of no other video."""
        needs, videos, inputs = dict(needs), {}, {}
        for part, names in reads.items():
            for name in names:
                if scene := self.data.scenes.get(name):
                    needs[f"video:{name}"] = drawn = Job(self.work, "draw", name, scene.model_dump(mode="json"))
                    videos[name] = drawn.folder / "video"
                else:
                    videos[name] = self.root / self.data.folders[name]
                    inputs[f"{name} {part}"] = _part_digest(videos[name], part, self.work / "digests")
        return Job(self.work, stage, label, settings, needs, videos, inputs)


def check_files(jobs: Iterable[Job]) -> None:
    """Read every label and detection file that the jobs will, so that a bad one stops the run before any work."""
    checks: dict[str, Callable[[], object]] = {}
    for job in jobs:
        for key in job.inputs:
            name, _, part = key.rpartition(" ")
            video = replace(_real_video(job.videos[name]), name=name)
            if part == "truth":
                checks[key] = partial(read_ground_truth, video.ground_truth_path, video)
            elif part == "detections":
                checks[key] = partial(
                    read_detections, video.detections_path, video, job.settings["score_ranges"].get(name)
                )
    for check in checks.values():
        check()


@cache
def _real_video(folder: Path) -> Video:
    if not folder.is_dir():
        raise InputError(
            f"{folder} is missing. Point to your data with `--config data=DIR`, or `make DATA=DIR`; "
            "docs/studies.md says what to download and where to put it."
        )
    video = open_video(folder)
    if not (video.frame_rate and video.frame_rate > 0):
        raise InputError(f"{folder / 'seqinfo.ini'} must give the frameRate: rank1 looks one second back.")
    return video


@cache
def _part_digest(folder: Path, part: str, memory: Path) -> str:
    video = _real_video(folder)
    if part == "frames":
        return content_digest(video.frame_paths(), memory)
    path = video.ground_truth_path if part == "truth" else video.detections_path
    if not path.is_file():
        raise InputError(f"{path} is missing. Unpack the data set again.")
    labels = [file for file in [path.with_name("labels.txt")] if part == "truth" and file.exists()]
    return digest(
        [content_digest([path, *labels], memory), video.benchmark, video.length, video.frame_rate, video.size]
    )
