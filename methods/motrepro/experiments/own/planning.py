"""Give a job what its row takes from the user."""

from collections.abc import Collection
from dataclasses import replace

from motrepro.experiments.job import Job
from motrepro.experiments.own.dependencies import VERSION, version
from motrepro.experiments.own.finding import check_module, file_key, named_files, own_file
from motrepro.experiments.own.settings import Own
from motrepro.experiments.planning.sources import Sources


def with_own(job: Job, own: Own, parts: Collection[str], sources: Sources) -> Job:
    """`parts` names the settings of `own` that the job reads."""
    if not (used := own.model_dump(include=set(parts), exclude_defaults=True)):
        return job
    used |= {"partial": True} if own.partial else {}
    files = {
        file_key(kind, seed, number, video): own_file(kind, folder, seed, number, sources.names_of(video))
        for kind, folder in own.folders.items()
        if kind in used
        for seed in job.settings["seeds"]
        for number, fold in enumerate(sources.folds, 1)
        for video in fold.evaluate
    }
    job = replace(job, settings=job.settings | {"own": used})
    if tracker := used.get("tracker"):
        check_module(tracker)
        files |= {f"{path.name} {place} own-argument": path for place, path in enumerate(named_files(own.arguments))}
        job = job.with_files({}, {VERSION: version(job.folder)})
    return sources.with_files(job, files)
