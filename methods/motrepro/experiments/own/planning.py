"""Give a job what its row takes from the user."""

from collections.abc import Collection
from dataclasses import replace

from motrepro.experiments.job import Job
from motrepro.experiments.own.finding import code_files, file_key, named_files, own_file
from motrepro.experiments.own.settings import Own
from motrepro.experiments.sources import Sources


def with_own(job: Job, own: Own, parts: Collection[str], sources: Sources) -> Job:
    """`parts` names the settings of `own` that the job reads."""
    if not (used := own.model_dump(include=set(parts), exclude_defaults=True)):
        return job
    files = {
        file_key(kind, seed, number, video): own_file(kind, folder, seed, number, sources.names_of(video))
        for kind, folder in own.folders.items()
        if kind in used
        for seed in job.settings["seeds"]
        for number, fold in enumerate(sources.folds, 1)
        for video in fold.evaluate
    }
    if tracker := used.get("tracker"):
        code = [*code_files(tracker), *named_files(own.arguments)]
        files |= {f"{path.name} {place} own-code": path for place, path in enumerate(code)}
    return sources.with_files(replace(job, settings=job.settings | {"own": used}), files)
