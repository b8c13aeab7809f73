"""Fit one variant of the policy to each seed's transitions, and keep it with its reward curve."""

import json
from pathlib import Path

from motrepro.experiments.counts import Counted, write_counts
from motrepro.experiments.task import Task
from motrepro.hdamot.dqn import fit_policy
from motrepro.hdamot.settings import HdamotSettings, Variant
from motrepro.hdamot.transitions import load_transitions


def run(task: Task, out: Path) -> None:
    settings, variant, counts = HdamotSettings(**task.settings["hdamot"]), Variant(**task.settings["variant"]), []
    for seed in task.settings["seeds"]:
        folder = task.need(f"transitions:{seed}")
        policy = fit_policy(load_transitions(folder / "transitions.pt"), variant, settings, seed)
        policy.save(out / f"seed{seed}.pt")
        spent = json.loads((folder / "labels").read_text())
        counts.append(Counted("policy", seed, 1, "all", spent | {"rewards": policy.rewards}))
    write_counts(out, counts)
