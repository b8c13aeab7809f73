"""Train a detector alone, on one fold with one seed."""

from pathlib import Path

from motrepro.experiments.running import networks
from motrepro.experiments.running.devices import runtime
from motrepro.experiments.task import Task
from motrepro.training.objective import Objective, Views


def run(task: Task, out: Path) -> None:
    seed = task.settings["seed"]
    network = networks.initial_network(task, seed)
    networks.fit_and_write(task, Objective(network, Views(networks.composer(task, network, seed)), runtime(task)), out)
