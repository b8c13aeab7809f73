"""What the report adds to a target's own files: its scores on each video, and what produced them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from motrepro.report.measures import estimated
from motrepro.report.results import Results
from motrepro.report.tables.document import Document, Grid

_METRICS = ("HOTA", "MOTA", "IDF1", "IDS", "FP", "FN")
Record = Mapping[str, Any]


def video_scores(results: Results) -> Grid:
    runs = defaultdict(list)
    for run in results.runs:
        if run["measure"] in ("tracking", "tracking by class"):
            runs[run["row"], run["video"]].append(run)
    scores = {key: estimated(own) for key, own in runs.items()}
    lines = [[*key, *(f"{own[metric].value:z.2f}" for metric in _METRICS)] for key, own in scores.items()]
    return Grid("Scores on each video", ["row", "video", *_METRICS], lines)


def provenance(records: Mapping[str, list[dict[str, Any]]]) -> Document:
    """`records` are those of each target's jobs."""
    jobs = {(one["stage"], one["name"]): one for own in records.values() for one in own}.values()
    inputs = sorted({(name, content) for one in jobs for name, content in one["inputs"].items()})
    grids = [
        _times("Run times by target", "target", records),
        _times("Run times by stage", "stage", _grouped(jobs, "stage")),
        _times("Code", "motrepro, commit, Python", _grouped(jobs, "code")),
        _times("Libraries", "versions", _grouped(jobs, "libraries")),
        _times("Hardware", "processor, GPU, cores, system", _grouped(jobs, "hardware")),
    ]
    text = (
        "Minutes are the jobs' own, summed over cores. A job that several targets share counts in each. Every job's "
        "settings and seeds are in TARGET.provenance.jsonl."
    )
    grids += [Grid("Input files", ["input", "digest"], list(map(list, inputs)))] * bool(inputs)
    return Document("Provenance and run times", [text], grids, {})


def _grouped(jobs: Iterable[Record], field: str) -> dict[str, list[Record]]:
    groups = defaultdict(list)
    for job in jobs:
        value = job[field]
        if field == "libraries":
            names = [f"{library} {version}" for library, version in value.items()]
        elif field == "stage":
            names = [value]
        else:
            names = [", ".join(str(part) for key, part in value.items() if part and key != "source_digest")]
        for name in names:
            groups[name].append(job)
    return groups


def _times(title: str, heading: str, groups: Mapping[str, Iterable[Record]]) -> Grid:
    seconds = {name: [job["seconds"] for job in jobs] for name, jobs in groups.items()}
    lines = [[name, str(len(own)), f"{sum(own) / 60:.1f}"] for name, own in seconds.items()]
    return Grid(title, [heading, "jobs", "minutes"], lines)
