"""Time a whole network's training steps, with loading, in the middle of its schedule."""

from pathlib import Path

from motrepro.experiments.counts import Counted, write_counts
from motrepro.experiments.running.joint import objective
from motrepro.experiments.task import Task
from motrepro.training.loop import Trainer

_WARM_UP_STEPS = 5


def run(task: Task, out: Path) -> None:
    trainer, steps = Trainer(objective(task, task.settings["seed"])), task.settings["timed_steps"]
    epoch, counts = trainer.recipe.epochs // 2, []
    trainer.objective.begin_epoch(epoch)
    for seed in task.settings["seeds"]:  # each stands for one timing
        trainer.steps_done = first = epoch * trainer.steps_per_epoch
        for done, samples in enumerate(trainer.batches(range(first, first + _WARM_UP_STEPS + steps))):
            if done == _WARM_UP_STEPS:
                start = trainer.objective.runtime.clock()
            trainer.steps_done = first
            trainer.step(samples)
        timing = {"frames": steps * trainer.recipe.batch, "seconds": trainer.objective.runtime.clock() - start}
        counts.append(Counted("speed", seed, 1, "all", timing))
    write_counts(out, counts)
