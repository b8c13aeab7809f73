"""Score each run's tracks, video by video."""

from functools import cache
from pathlib import Path

from motrepro.data.mot import read_tracks
from motrepro.experiments.counts import write_counts
from motrepro.experiments.task import Task, run_file
from motrepro.progress import progress
from motrepro.scoring.metrics import tally


def run(task: Task, out: Path) -> None:
    rates = {"tracking": (".txt", 1), "low frame rate": (".low.txt", task.settings["low_frame_rate_step"])}
    ground_truth = cache(task.ground_truth)
    counts = []
    for seed, number, fold in progress(task.runs(), "run"):
        for name in fold["evaluate"]:
            video, truth = task.video(name), ground_truth(name, "evaluate")
            for measure, (ending, step) in rates.items():
                tracks = read_tracks(run_file(task.need("track"), seed, number, name, ending), video)
                shown = truth.within(task.frames(name, "evaluate")[::step])
                counts.append((measure, seed, number, name, tally(shown, tracks, video.benchmark)))
    write_counts(out, counts)
