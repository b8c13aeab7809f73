"""A user's tracker, results, detections, embeddings and videos as rows of a table, with no edit to the workflow."""

import csv
import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import motrepro
from motrepro.errors import InputError
from motrepro.experiments.sources import check_files, forget_data
from motrepro.report.export import tracking_jobs, write_export
from motrepro.report.targets import Targets
from support import ROOT, run_here, write_rows

SPLIT = {"description": "Mine.", "folds": [{"evaluate": ["a", "b"]}], "halves": True}
OURS = {"ByteTrack": {"embedding": "none", "tracker": {"name": "bytetrack"}}, "U2MOT": {"embedding": "perfect"}}
TRACKER = """
from helper import SHIFT

class Echo:
    def __init__(self, first_id=1):
        self.first_id = first_id

    def update(self, detections):
        return [[self.first_id + n, x + SHIFT, y, w, h] for n, (x, y, w, h, _) in enumerate(detections)]
"""


@pytest.fixture(autouse=True)
def folder(drawn, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    for name in ("mine", "helper"):
        monkeypatch.delitem(sys.modules, name, raising=False)
    shutil.copytree(drawn, "data")


def planned(rows=(), table="table_mine", split=SPLIT):
    settings = {"seeds": [0, 1], "data": {"folders": {"a": "a", "b": "b"}, "splits": {"folds": split}}}
    mine = {"title": "Mine", "rows": OURS | dict(rows), "panels": [{"title": "All", "metrics": ["HOTA", "IDS"]}]}
    tables = {table: mine if table == "table_mine" else {"rows": dict(rows)}}
    return Targets(ROOT / "workflow", {"data": "data", "settings": settings, "tables": tables, "only": table})


def table(rows, **options):
    """Each row's metrics."""
    run_here(planned(rows, **options).tables["table_mine"])
    values = {}
    for line in csv.DictReader(Path("results/demo/table_mine.csv").read_text().splitlines()):
        values.setdefault(line["row"], {})[line["metric"]] = float(line["value"])
    return values


@pytest.fixture
def exported():
    table({})
    write_export(Path("out"), "table_mine", "demo", tracking_jobs(planned(), "table_mine", []))
    return json.loads(Path("out/export.json").read_text())


def test_an_outside_tracker_gets_exactly_a_rows_inputs_and_so_its_scores(exported):
    folder = exported["rows"]["U2MOT"]
    described, inputs = exported["folders"][folder], Path("out", folder)
    for run in described["runs"]:
        for name in run["evaluate"]:
            detections = np.loadtxt(inputs / run["folder"] / f"{name}.txt", delimiter=",")[:, [0, 2, 3, 4, 5, 6]]
            embeddings, first = (
                np.load(inputs / run["folder"] / f"{name}.npy"),
                described["videos"][name]["first_frame"],
            )
            tracks = motrepro.track(detections, "u2mot", embeddings, first_frame=first)
            write_rows(Path("tracks", run["folder"], f"{name}.txt"), tracks[:, :7].round(2))
    values = table(
        {
            "stated": {"own": {"results": "tracks", "detections": str(inputs)}},
            "unstated": {"own": {"results": "tracks"}},
            "files": {"own": {"detections": str(inputs), "embeddings": str(inputs)}},
            "class": {"embedding": "perfect", "own": {"tracker": "motrepro:Tracker", "arguments": {"name": "u2mot"}}},
        }
    )
    assert values["stated"] == values["files"] == values["class"] == values["U2MOT"] != values["ByteTrack"]
    assert values["unstated"] == values["U2MOT"] | {"other_detections": 1}
    text = Path("results/demo/table_mine.md").read_text()
    assert "unstated †" in text and "| stated †" not in text and "† This row had other detections" in text


def test_other_detections_are_used_and_marked(exported):
    for name in "ab":
        truth = np.loadtxt(f"data/{name}/gt/gt.txt", delimiter=",")
        write_rows(Path("found", f"{name}.txt"), truth[:, :7])
    values = table({"true boxes": OURS["ByteTrack"] | {"own": {"detections": "found"}}})
    assert values["true boxes"]["HOTA"] > values["ByteTrack"]["HOTA"] + 5
    assert values["true boxes"]["other_detections"] == 1


def test_a_row_joins_one_of_our_tables_and_is_compared_with_its_first():
    row = {"embedding": "none", "own": {"tracker": "motrepro:Tracker"}}
    job = (
        planned(
            {"Mine": row, "Own detector": {"detector": {"mode": "alone"}}},
            "table_trackers",
            SPLIT | {"folds": [{"train": ["a"], "evaluate": ["a"]}]},
        )
        .tables["table_trackers"]
        .job
    )
    assert job.settings["definition"]["against"]["Mine"] == ["ByteTrack"]
    assert job.settings["doubtful"] == {"Own detector": []}
    assert not job.settings["study"]["drawn"]


def test_an_edit_to_the_users_code_or_to_what_it_imports_reruns_the_row():
    Path("mine.py").write_text(TRACKER)
    Path("helper.py").write_text("SHIFT = 0")
    Path("weights").write_text("1")
    rows = {"Echo": {"embedding": "none", "own": {"tracker": "mine:Echo", "arguments": {"first_id": 5}}}}
    assert table(rows)["Echo"]["IDS"] > 10
    rows["Echo"]["own"]["arguments"]["more"] = ["weights"]

    def fingerprint():
        forget_data()
        return planned(rows).tables["table_mine"].job.fingerprint

    seen = [fingerprint()]
    for name in ("mine.py", "helper.py", "weights"):
        Path(name).write_text(Path(name).read_text() + "\n")
        seen.append(fingerprint())
    assert len(set(seen)) == 4 and fingerprint() == seen[-1]


@pytest.mark.parametrize(
    ("returned", "message"),
    [("None", "frame 22: None"), ("[[1, 2, 3]]", "frame 22: expected rows"), ("[[1, 0, 0, 5, 5]] * 2", "occurs twice")],
)
def test_what_a_users_tracker_returns_is_checked(returned, message):
    Path("mine.py").write_text(f"class Bad:\n    def update(self, detections):\n        return {returned}")
    with pytest.raises(InputError, match=f"what mine:Bad returned for a.*{message}"):
        table({"Bad": {"embedding": "none", "own": {"tracker": "mine:Bad"}}})


@pytest.mark.parametrize(
    ("halves", "frames", "message"),
    [
        (True, range(1, 41), "covers frames 1 to 40, but the table evaluates frames 22 to 40. Track those"),
        (True, range(1, 20), "counts those from 1, add 21"),
        (False, range(22, 41), "covers only frames 22 to 40, and the table evaluates all 40"),
        (False, range(40), "line 1 .* numbered from 1"),
    ],
)
def test_results_for_other_frames_are_refused_before_any_work(halves, frames, message):
    for name in "ab":
        write_rows(Path("tracks", f"{name}.txt"), [[frame, 1, 0, 0, 9, 9] for frame in frames])
    job = planned({"Mine": {"own": {"results": "tracks"}}}, split=SPLIT | {"halves": halves}).tables["table_mine"].job
    with pytest.raises(InputError, match=message):
        check_files(list(job.lineage.values()))


@pytest.mark.parametrize(
    ("own", "message"),
    [
        ({"result": "data"}, "Did you mean 'results'"),
        ({"results": "absent"}, "absent is not a folder"),
        ({"results": "data"}, r"data has no a\.txt"),
        ({"tracker": "absent:Tracker"}, "no module 'absent'"),
        ({"tracker": "mine.py"}, "own.tracker"),
        ({"embeddings": "data"}, "need the detections"),
    ],
)
def test_a_mistake_in_a_row_is_named(own, message):
    with pytest.raises(InputError, match=message):
        planned({"Mine": {"embedding": "none", "own": own}}).tables["table_mine"].job  # noqa: B018
