"""Train one row's head on one fold, once for each seed. Without training settings, it keeps its initial weights."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from motrepro.experiments.task import Task
from motrepro.models.heads import build_head, fit_statistics, save_head
from motrepro.models.maps import VideoMaps
from motrepro.models.settings import HeadSettings
from motrepro.u2mot.settings import LabellingSettings, TrainingSettings
from motrepro.u2mot.training import train


def run(task: Task, out: Path) -> None:
    head_settings = HeadSettings(**task.settings["head"])
    training = TrainingSettings(**task.settings["training"]) if "training" in task.settings else None
    labelling = LabellingSettings(**task.settings.get("labelling", {}))
    videos = [(VideoMaps(task.need(f"features:{name}")), task.objects(name)) for name in task.settings["videos"]]
    if training is None or training.identities != "true":
        videos = [(maps, replace(boxes, ids=np.full(len(boxes), -1))) for maps, boxes in videos]

    for seed in task.settings["seeds"]:
        torch.manual_seed(seed)
        head = build_head(head_settings, videos[0][0].channels)
        fit_statistics(head, videos)
        if training:
            (out / f"seed{seed}.losses").write_text(json.dumps(train(head, videos, training, labelling, seed)))
        save_head(out / f"seed{seed}.pt", head, head_settings)
