"""Train a network with a ReID head, on one fold with one seed: jointly, or on a frozen detector."""

from pathlib import Path

from motrepro.experiments.running import joint, networks
from motrepro.experiments.task import Task


def run(task: Task, out: Path) -> None:
    if "method" in task.settings:
        networks.fit_and_write(task, joint.objective(task, task.settings["seed"]), out)
    else:  # the untrained control
        networks.write_network(joint.prepared(task, task.settings["seed"])[0], out)
