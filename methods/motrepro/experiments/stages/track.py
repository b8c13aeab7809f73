"""Track each run's held-out videos, at their own frame rate and, where asked, at a low one."""

from pathlib import Path

from motrepro.data.labels import results_file_text
from motrepro.experiments.own.dependencies import VERSION, Reads
from motrepro.experiments.own.reading import has_own
from motrepro.experiments.own.tracker import tracked_by
from motrepro.experiments.running.runs import run_inputs, tracks_path
from motrepro.experiments.running.trackers import tracked
from motrepro.experiments.task import Task


def run(task: Task, out: Path) -> None:
    low, reads = task.settings["low_frame_rate"], Reads() if has_own(task, "tracker") else None
    for seed, number, fold in task.runs():
        for name in fold["evaluate"]:
            boxes, embeddings = run_inputs(task, seed, number, name)
            frames = task.frames(name, "evaluate")
            for low_rate in (False, True) if low else (False,):
                shown = frames[:: low["step"]] if low_rate else frames
                if reads:
                    with reads.listening():
                        tracks = tracked_by(task.settings["own"], task.video(name), shown, boxes, embeddings)
                else:
                    tracks = tracked(task, seed, name, shown, boxes, embeddings)
                text = results_file_text(task.video(name), tracks, shown)
                tracks_path(out, task, seed, number, name, low_rate).write_text(text)
    if reads:
        reads.write(out, task.inputs[VERSION])
