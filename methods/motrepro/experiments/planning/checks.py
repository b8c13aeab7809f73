"""Before any job starts: refuse bad input, and fetch pretrained weights."""

from collections.abc import Sequence

from motrepro.data.labels import read_truth
from motrepro.experiments.job import Job
from motrepro.experiments.own.reading import check_own_files


def check_files(jobs: Sequence[Job]) -> None:
    """Read every label and detection file that the jobs will, so that a bad one stops the run before any work."""
    from motrepro.scoring import rules  # imports SciPy, which a run with nothing to do need not wait for

    scored = {folder for job in jobs if job.stage in ("score", "label") for folder in job.videos.values()}
    readers = {(key, content): job for job in jobs for key, content in job.inputs.items()}
    for (key, _), job in readers.items():
        name, _, part = key.rpartition(" ")
        if part == "truth":
            truth = read_truth(video := job.task.video(name))
            if video.folder in scored:
                rules.check_scorable(video.benchmark)
                rules.check_benchmark_is_known(truth, video.benchmark)
        elif part == "detections":
            job.task.detections(name)
        elif part == "annotations":
            job.task.stills(name)
    for job in jobs:
        if "own" in job.settings and all(folder.exists() for folder in job.videos.values()):  # some are yet to be drawn
            check_own_files(job.task)


def fetch_weights(jobs: Sequence[Job]) -> None:
    """Load each pretrained network that the jobs will, as a cluster's nodes often cannot reach the internet."""
    names = {job.settings["backbone"]["name"] for job in jobs if "backbone" in job.settings}
    names |= {job.settings["crops"]["name"] for job in jobs if job.settings.get("embedding") == "crops"}
    for name in sorted(names - {"tiny"}):
        from motrepro.models.backbone import pretrained  # imports torch

        pretrained(name)
