"""As `train`, with FD-GAN making the third view. As a stage apart, a change to FD-GAN retrains no other row."""

from pathlib import Path

from motrepro.experiments.running.heads import Learning
from motrepro.experiments.running.repainting import renderers
from motrepro.experiments.task import Task


def run(task: Task, out: Path) -> None:
    learning = Learning(task)
    for seed, renderer in renderers(task, learning).items():
        learning.write_head(out, seed, renderer.third_view)
