"""Score each run's tracks, video by video."""

from pathlib import Path
from typing import Any

from motrepro.experiments.counts import write_counts
from motrepro.experiments.runs import run_tracks
from motrepro.experiments.task import Task
from motrepro.progress import progress
from motrepro.scoring.metrics import tally_classes


def run(task: Task, out: Path) -> None:
    low_step, several = task.settings["low_frame_rate_step"], len(task.classes) > 1
    rates = {"tracking": 1} | ({"low frame rate": low_step} if low_step else {})
    counts: list[tuple[str, int, int, str, dict[str, Any]]] = []
    for seed, number, fold in progress(task.runs(), "run"):
        for name in fold["evaluate"]:
            for measure, step in rates.items():
                truth = task.ground_truth(name, "evaluate").within(task.frames(name, "evaluate")[::step])
                tracks = run_tracks(task, seed, number, name, low_rate=measure != "tracking")
                tallies = tally_classes(truth, tracks, task.video(name).benchmark, task.classes)
                counts.append(
                    (
                        measure + " by class" * several,
                        seed,
                        number,
                        name,
                        tallies if several else tallies[task.classes[0]],
                    )
                )
    write_counts(out, counts)
