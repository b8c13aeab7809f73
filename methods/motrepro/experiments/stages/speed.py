"""Time training steps with no cached maps: in every row, each view is decoded, warped and put through the backbone."""

import time
from pathlib import Path

from motrepro.experiments.counts import Counted, write_counts
from motrepro.experiments.running.heads import Learning
from motrepro.experiments.running.repainting import renderers
from motrepro.experiments.task import Task
from motrepro.u2mot.samples import Sampler
from motrepro.u2mot.settings import TrainingSettings
from motrepro.u2mot.training import Learner, refreshed_tracklets


def run(task: Task, out: Path) -> None:
    learning, settings = Learning(task), TrainingSettings(**task.settings["training"])
    epoch, steps = settings.epochs // 2, task.settings["timed_steps"]
    counts: list[Counted] = []
    for seed, renderer in renderers(task, learning).items():
        head = learning.new_head(seed)
        tracklets = refreshed_tracklets(head, learning.videos, settings, learning.labelling)
        sampler = Sampler(learning.videos, settings, seed, renderer.every_view)
        learner = Learner(head.train(), learning.videos, settings)
        if not counts:
            learner.step(sampler.batch(tracklets, epoch), epoch, 0)  # warms up, untimed
        start = time.perf_counter()
        for _ in range(steps):
            learner.step(sampler.batch(tracklets, epoch), epoch, 0)
        timing = {"frames": steps * settings.batch, "seconds": time.perf_counter() - start}
        counts.append(Counted("speed", seed, 1, "all", timing))
    write_counts(out, counts)
