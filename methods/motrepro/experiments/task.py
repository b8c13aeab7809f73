"""All that a running job is told."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from motrepro.data.boxes import Boxes
from motrepro.data.mot import read_detections, read_ground_truth
from motrepro.data.splits import split_frames
from motrepro.data.video import Video, open_video

RECORD_FORMAT = 1
Role = Literal["train", "evaluate"]


@dataclass(frozen=True)
class Task:
    module: str
    label: str
    settings: dict[str, Any]
    videos: dict[str, str]  # the folder of each video that the job may read
    detection_files: dict[str, str]
    needs: dict[str, str]  # the folder of each job that it builds on
    inputs: dict[str, str]  # the digest of each input file
    record: str  # the file whose existence says that the job is done
    source_digest: str

    def need(self, key: str) -> Path:
        return Path(self.needs[key])

    def video(self, name: str) -> Video:
        return replace(open_video(Path(self.videos[name])), name=name)

    def frames(self, name: str, role: Role) -> range:
        """The video's frames that the job's split trains or evaluates on."""
        half = {"train": "half-train", "evaluate": "half-val"}[role]
        return split_frames(half if self.settings["halves"] else "all", self.video(name).length or 0)

    def ground_truth(self, name: str, role: Role) -> Boxes:
        video = self.video(name)
        return read_ground_truth(video.ground_truth_path, video).within(self.frames(name, role))

    def objects(self, name: str, role: Role) -> Boxes:
        """The scored true boxes, ordered by place within each frame: a file's own order gives identities away."""
        boxes = self.ground_truth(name, role).scored()
        return boxes[np.lexsort((*boxes.xywh.T, boxes.frames))]

    def detections(self, name: str) -> Boxes:
        path, score_range = Path(self.detection_files[name]), self.settings["score_ranges"].get(name)
        return read_detections(path, self.video(name), score_range).within(self.frames(name, "evaluate"))

    def runs(self) -> list[tuple[int, int, dict[str, list[str]]]]:
        """Each seed with each fold: the seed, the fold's number from 1, and its "train" and "evaluate" videos."""
        folds = list(enumerate(self.settings["folds"], 1))
        return [(seed, number, fold) for seed in self.settings["seeds"] for number, fold in folds]


def run_file(folder: Path, seed: int, fold: int, video: str, ending: str) -> Path:
    """Where a job keeps what one run made of one video."""
    return folder / f"seed{seed}-fold{fold}-{video}{ending}"
