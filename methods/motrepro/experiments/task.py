"""All that a running job is told."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from motrepro.data.benchmarks import with_classes
from motrepro.data.boxes import Boxes
from motrepro.data.coco import read_coco
from motrepro.data.labels import read_found, read_truth, video_length
from motrepro.data.splits import split_frames
from motrepro.data.video import Video, open_video

RECORD_FORMAT = 1
Role = Literal["train", "evaluate"]
_VIDEOS_KEPT = 8  # in memory: all of a small study's, and few of a large one's


@dataclass(frozen=True, eq=False)
class Task:
    module: str
    label: str
    settings: dict[str, Any]
    videos: dict[str, str]  # the folder of each video that the job may read
    files: dict[str, str]  # its other inputs
    needs: dict[str, str]  # the folder of each job that it builds on
    inputs: dict[str, str]  # the digest of each input file
    record: str  # the file whose existence says that the job is done
    source_digest: str
    cores: int = 1  # one computes, and the rest may load

    def __post_init__(self) -> None:
        for name in ("video", "ground_truth", "detections"):
            object.__setattr__(self, name, lru_cache(_VIDEOS_KEPT)(getattr(self, name)))

    @property
    def scratch(self) -> Path:
        """A folder that outlives a killed job, for as long as nothing that the job depends on changes."""
        record = Path(self.record)
        return record.parent.with_name(f".{record.parent.name}.{record.stem}.scratch")

    @property
    def classes(self) -> list[str]:
        return sorted(self.settings["classes"])

    def need(self, key: str) -> Path:
        return Path(self.needs[key])

    def video(self, name: str) -> Video:
        video = open_video(Path(self.videos[name]))
        video = replace(video, length=video_length(video))
        return video if video.benchmark == "BDD100K" else replace(video, name=name)  # its files hold its name

    def frames(self, name: str, role: Role) -> range:
        """The video's frames that the job's split trains or evaluates on."""
        half, length = {"train": "half-train", "evaluate": "half-val"}[role], self.video(name).length or 0
        if self.settings["quarters"]:
            return split_frames(half, len(split_frames("half-train", length)))
        return split_frames(half if self.settings["halves"] else "all", length)

    def ground_truth(self, name: str, role: Role) -> Boxes:
        truth = read_truth(self.video(name)).within(self.frames(name, role))
        return with_classes(truth, self.video(name).benchmark, self.settings["classes"])

    def objects(self, name: str, role: Role) -> Boxes:
        return self.ground_truth(name, role).scored().by_place()

    def detections(self, name: str) -> Boxes:
        """The given ones."""
        video, score_range = self.video(name), self.settings["score_ranges"].get(name)
        path = Path(self.files.get(f"{name} detections", video.detections_path))
        return read_found(path, video, score_range).within(self.frames(name, "evaluate"))

    def stills(self, name: str) -> tuple[list[Path], Boxes]:
        return read_coco(Path(self.files[f"{name} annotations"]), Path(self.files[f"{name} images"]))

    def runs(self) -> list[tuple[int, int, dict[str, list[str]]]]:
        """Each seed with each fold: the seed, the fold's number from 1, and its "train" and "evaluate" videos."""
        folds = list(enumerate(self.settings["folds"], 1))
        return [(seed, number, fold) for seed in self.settings["seeds"] for number, fold in folds]


def run_file(folder: Path, seed: int, fold: int, video: str, ending: str) -> Path:
    """Where a job keeps what one run made of one video."""
    return folder / f"seed{seed}-fold{fold}-{video}{ending}"
