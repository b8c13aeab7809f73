"""The direct measures of each run: retrieval in its held-out videos, and pseudo-tracklets in its training videos."""

from functools import cache
from pathlib import Path

from motrepro.experiments.counts import write_counts
from motrepro.experiments.embedders import embedder
from motrepro.experiments.task import Task
from motrepro.progress import progress
from motrepro.scoring.direct import links, retrievals
from motrepro.u2mot.settings import LabellingSettings
from motrepro.u2mot.tracklets import label


def run(task: Task, out: Path) -> None:
    labelling, objects = LabellingSettings(**task.settings["labelling"]), cache(task.objects)
    counts = []
    for seed, number, fold in progress(task.runs(), "run"):
        embed = embedder(task, seed, number)
        for name in fold["evaluate"]:
            one_second = max(round(task.video(name).frame_rate or 0), 1)
            found = retrievals(objects(name), embed(name, objects(name)), one_second)
            counts.append(("retrieval", seed, number, name, found))
        for name in fold["train"]:
            tracklets = label(objects(name), embed(name, objects(name)), labelling)
            counts.append(("links", seed, number, name, links(objects(name), tracklets.ids)))
    write_counts(out, counts)
