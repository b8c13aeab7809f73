"""The direct measures of each run: retrieval in its held-out videos, and pseudo-tracklets in its training videos."""

from pathlib import Path

from motrepro.experiments.counts import Counted, write_counts
from motrepro.experiments.running.embedders import embedder
from motrepro.experiments.task import Task
from motrepro.progress import progress
from motrepro.scoring.direct import links, retrievals
from motrepro.u2mot.settings import LabellingSettings
from motrepro.u2mot.tracklets import label


def run(task: Task, out: Path) -> None:
    labelling, counts = LabellingSettings(**task.settings["labelling"]), []
    for seed, number, fold in progress(task.runs(), "run"):
        embed = embedder(task, seed, number)
        for name in fold["evaluate"]:
            truth, one_second = task.objects(name, "evaluate"), max(round(task.video(name).frame_rate or 0), 1)
            found = retrievals(truth, embed(name, "evaluate", truth), one_second)
            counts.append(Counted("retrieval", seed, number, name, found))
        for name in fold["train"]:
            truth = task.objects(name, "train")
            tracklets = label(truth, embed(name, "train", truth), labelling)
            counts.append(Counted("links", seed, number, name, links(truth, tracklets.ids)))
    write_counts(out, counts)
