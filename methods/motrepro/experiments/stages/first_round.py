"""Train the tracker on the initial frames and take the pool's clues: where every sampler of a seed starts."""

from pathlib import Path

from motrepro.experiments.running.active import one_stage_and_pool
from motrepro.experiments.running.networks import write_network
from motrepro.experiments.task import Task
from motrepro.hdamot.annotator import Annotator
from motrepro.hdamot.deployment import initial_set
from motrepro.hdamot.settings import BudgetSettings, ClueSettings


def run(task: Task, out: Path) -> None:
    settings, (tracker, pool) = task.settings, one_stage_and_pool(task)
    annotator = Annotator(pool, tracker, settings["parts"], ClueSettings(**settings["clues"]))
    outcome = annotator.start(initial_set(annotator.lengths, BudgetSettings(**settings["rounds"]), tracker.seed))
    write_network(outcome.tracker, out)
    outcome.clues.save(out / "clues.npz")
