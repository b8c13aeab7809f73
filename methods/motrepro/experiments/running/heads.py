"""What the stages that train a head on cached maps have in common: videos, settings, and a head for each seed."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from motrepro.experiments.task import Task
from motrepro.models.checkpoints import save_checkpoint
from motrepro.models.heads import Head, initial_head
from motrepro.models.maps import open_maps
from motrepro.models.settings import HeadSettings
from motrepro.u2mot.samples import Render
from motrepro.u2mot.settings import LabellingSettings, TrainingSettings
from motrepro.u2mot.training import train


class Learning:
    def __init__(self, task: Task) -> None:
        settings = task.settings
        self.names: list[str] = settings["videos"]
        self.head = HeadSettings(**settings["head"])
        self.training = TrainingSettings(**settings["training"]) if "training" in settings else None
        self.labelling = LabellingSettings(**settings.get("labelling", {}))
        self.videos = [(open_maps(task.need(f"features:{name}")), task.objects(name, "train")) for name in self.names]
        if self.training is None or self.training.identities != "true":
            self.videos = [(maps, replace(boxes, ids=np.full(len(boxes), -1))) for maps, boxes in self.videos]

    def new_head(self, seed: int) -> Head:
        return initial_head(self.head, self.videos, seed)

    def write_head(self, out: Path, seed: int, render: Render | None = None) -> None:
        """Without training settings, the head keeps its initial weights."""
        head = self.new_head(seed)
        if self.training:
            losses = train(head, self.videos, self.training, self.labelling, seed, render)
            (out / f"seed{seed}.losses").write_text(json.dumps(losses))
        save_checkpoint(out / f"seed{seed}.pt", head, self.head)
