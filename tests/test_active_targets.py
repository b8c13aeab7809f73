"""HD-AMOT's targets, with its real tracker, on short drawn videos."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml
from PIL import Image

from motrepro.errors import InputError
from motrepro.experiments.counts import read_counts
from motrepro.experiments.stages import label
from motrepro.hdamot.policy import Policy
from motrepro.report.tables.reach import Reach
from motrepro.report.targets import Targets
from motrepro.scoring.intervals import Estimate
from motrepro.settings import overridden
from support import ROOT, TINY_BACKBONE, make_task, run_here

SHORT = {"frames": 40, "width": 256, "height": 160}
TWO = [{"train": ["street-1", "street-2"], "evaluate": ["street-1", "street-2"]}]
SETTINGS = {
    "seeds": [0],
    "data": {"scenes": {f"street-{n}": SHORT for n in (1, 2, 6, 7)}, "splits": {"pool": {"folds": TWO}}},
    "backbone": TINY_BACKBONE,
    "tracker": {"high_score": 0.1},
    "active": {
        "policy_pool_step": 1,
        "hdamot": {"collection": {"rounds": 2, "branches": 2}, "fitting": {"updates": 10}},
        "one_stage": {"training": {"epochs": 3, "steps_per_epoch": 20, "batch": 2}, "refit_steps_per_epoch": 2},
    },
}


@pytest.fixture(scope="module")
def targets(tmp_path_factory):
    """With figure_budget cut down to two samplers."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("demo"))
        path = shutil.copytree(ROOT / "workflow", Path("workflow")) / "figures/figure_budget.yaml"
        figure = yaml.safe_load(path.read_text())
        kept = ("initial", "random", "HD-AMOT", "all")
        figure["table"]["rows"] = {row: one for row, one in figure["table"]["rows"].items() if row.startswith(kept)}
        figure["table"]["against"] = {"HD-AMOT 20 %": ["random 20 %"]}
        [plot] = figure["curves"]["plots"]
        plot["lines"] = {name: plot["lines"][name] for name in ("random", "HD-AMOT")}
        del figure["claims"]
        path.write_text(yaml.dump(figure, sort_keys=False))
        found = Targets(Path("workflow"), {"settings": SETTINGS})
        run_here(found.figures["figure_budget"])
        yield found


def test_the_budget_figure_reports_labels_beside_scores_and_keeps_its_policy(targets):
    lines = csv.DictReader(Path("results/demo/figure_budget.csv").read_text().splitlines())
    values = {(line["row"], line["metric"]): float(line["value"]) for line in lines}
    assert [values[f"HD-AMOT {budget} %", "frames_labelled"] for budget in (10, 20, 50)] == [4, 8, 21]
    assert values["all labels", "boxes_labelled"] > values["random 50 %", "boxes_labelled"] > 21
    assert values["HD-AMOT 20 %", "policy_frames"] == 80 and ("random 20 %", "policy_frames") not in values
    assert values["all labels", "HOTA"] > 0
    assert len(Policy.load(Path("results/demo/figure_budget.policies/K9-R10-seed0.pt")).rewards) == 4
    assert np.asarray(Image.open("figures/demo/figure_budget.png").convert("L")).std() > 10


def test_samplers_start_from_the_same_frames_and_stay_in_the_pool(targets):
    runs = map(json.loads, Path("results/demo/figure_budget.runs.jsonl").read_text().splitlines()[1:])
    picked = {run["row"]: run["counts"]["picked"] for run in runs if run["measure"] == "labels"}
    for row in ("random 10 %", "HD-AMOT 10 %"):
        assert all(set(frames) <= set(picked[row][video]) for video, frames in picked["initial 5 %"].items())
    assert picked["all labels"] == {video: list(range(1, 22)) for video in ("street-1", "street-2")}


def test_no_label_or_frame_that_was_not_picked_changes_a_pick(targets, tmp_path):
    job = targets.figures["figure_budget"].job.needs["score:HD-AMOT 20 %"].needs["label:0"]
    [known] = (entry.counts for entry in read_counts(job.folder / "0.2") if entry.measure == "labels")

    def picks(moved):
        """With the labels of the frames that `moved` marks shifted, and the held-out frames' maps blanked."""
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        videos = {name: shutil.copytree(path, folder / name) for name, path in job.videos.items()}
        needs = dict(job.task.needs)
        for name, path in videos.items():
            rows = np.loadtxt(path / "gt/gt.txt", delimiter=",")
            rows[moved(name, rows[:, 0]), 2:4] += 30
            np.savetxt(path / "gt/gt.txt", rows, delimiter=",")
            needs[f"features:{name}"] = shutil.copytree(needs[f"features:{name}"], folder / f"maps-{name}")
            np.load(needs[f"features:{name}"] / "stride8.npy", mmap_mode="r+")[21:] = 0
        label.run(make_task(job.settings | {"budgets": [0.2]}, videos, needs), folder)
        return next(entry.counts["picked"] for entry in read_counts(folder / "0.2") if entry.measure == "labels")

    assert picks(lambda name, frames: ~np.isin(frames, known["picked"][name])) == known["picked"]
    assert picks(lambda name, frames: np.isin(frames, known["picked"][name])) != known["picked"]


def test_all_policies_of_a_seed_share_their_transitions():
    targets = Targets(ROOT / "workflow", {})
    every = [
        targets.tables["table_local_parts"],
        targets.tables["table_multi_car"],
        targets.figures["figure_reward_ratio"],
    ]
    stages = [job.stage for job in {k: job for one in every for k, job in one.job.lineage.items()}.values()]
    assert (stages.count("transitions"), stages.count("policy")) == (3, 8)


def test_a_policy_may_not_learn_on_the_pool():
    settings = overridden(SETTINGS, {"data": {"splits": {"policy": {"folds": [{"train": ["street-2"]}]}}}})
    with pytest.raises(InputError, match="the policy learns on street-2"):
        Targets(ROOT / "workflow", {"settings": settings}).tables["table_local_parts"].job  # noqa: B018


def test_the_first_budget_that_reaches_the_level_is_reported():
    scores = {"all": 40, "a10": 37.9, "a20": 38, "a50": 30, "b50": 37}
    found = {row: {"HOTA": Estimate(np.array([score - 1, score + 1]), np.zeros(1))} for row, score in scores.items()}
    reach = Reach(0.95, "HOTA", "all", {"a": {"a10": 10, "a20": 20, "a50": 50}, "b": {"b50": 50}})
    assert reach.texts(found) == {"a": "20 %", "b": "not by 50 %"}
    assert list(reach.cells(found)) == [("a", "budget_95")]
