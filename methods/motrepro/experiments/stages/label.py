"""Run one sampler on the pool, with one seed. At each budget, train a new tracker and score it on held-out frames."""

from pathlib import Path

from motrepro.experiments.counts import Counted, write_counts
from motrepro.experiments.running.active import one_stage_and_pool, tallies
from motrepro.experiments.task import Task
from motrepro.hdamot.annotator import Annotator
from motrepro.hdamot.clues import Clues
from motrepro.hdamot.deployment import deploy
from motrepro.hdamot.environment import Outcome
from motrepro.hdamot.policy import Policy
from motrepro.hdamot.samplers import BASELINES, policy_sampler
from motrepro.hdamot.settings import BudgetSettings, ClueSettings, HdamotSettings, Variant
from motrepro.models.detection.network import load_network


def run(task: Task, out: Path) -> None:
    settings, (tracker, pool), policy = task.settings, one_stage_and_pool(task), _policy(task)
    seed, sampler = tracker.seed, policy_sampler(policy) if policy else BASELINES[settings["sampler"]]
    clues, first = ClueSettings(**settings["clues"]), None
    if sampler.needs_clues:
        folder = task.need("first_round")
        first = Outcome(Clues.load(folder / "clues.npz"), {}, load_network(folder / "network.pt"))
    annotator = Annotator(pool, tracker, [policy.variant.parts] if policy else [], clues)
    rounds = BudgetSettings(**settings["rounds"])
    for budget, labelled in deploy(sampler, annotator, annotator.lengths, settings["budgets"], rounds, seed, first):
        clips = list(annotator.revealed(labelled))
        network = tracker.fit(clips)
        picked = {name: own.tolist() for name, own in zip(settings["videos"], annotator.picked(labelled), strict=True)}
        spent = {"frames_labelled": len(labelled), "boxes_labelled": sum(len(clip.objects) for clip in clips)}
        counts = [Counted("labels", seed, 1, "all", spent | {"picked": picked})]
        for name in settings["evaluate"]:
            [tally] = tallies(task, tracker, network, name, "evaluate", [task.frames(name, "evaluate")])
            counts.append(Counted("tracking", seed, 1, name, tally))
        (out / str(budget)).mkdir()
        write_counts(out / str(budget), counts)


def _policy(task: Task) -> Policy | None:
    settings = task.settings
    if settings["sampler"] == "untrained":
        return Policy.untrained(Variant(**settings["variant"]), HdamotSettings(**settings["hdamot"]), settings["seed"])
    return Policy.load(task.need("policy") / f"seed{settings['seed']}.pt") if "policy" in task.needs else None
