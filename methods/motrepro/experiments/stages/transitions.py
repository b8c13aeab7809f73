"""Play HD-AMOT's episodes on the policy's own videos, with one seed, for all variants of the policy at once."""

import json
from collections.abc import Mapping
from pathlib import Path

from motrepro.experiments.running.active import one_stage_and_pool, tallies
from motrepro.experiments.task import Task
from motrepro.hdamot.annotator import Annotator
from motrepro.hdamot.learning import collect_transitions
from motrepro.hdamot.pool import frames_in
from motrepro.hdamot.settings import HdamotSettings, Variant
from motrepro.hdamot.transitions import save_transitions
from motrepro.models.detection.network import Network
from motrepro.scoring.metrics import pooled


def run(task: Task, out: Path) -> None:
    settings = HdamotSettings(**task.settings["hdamot"])
    variants = [Variant(**one) for one in task.settings["variants"]]
    shares, parts = sorted({one.reward_share for one in variants}), sorted({one.parts for one in variants})
    tracker, clips = one_stage_and_pool(task)

    # A reward subset is the end of each video, as tracking needs consecutive frames. None can be picked.
    frames = {name: task.frames(name, "train") for name in task.settings["videos"]}
    spans = {name: [own[-frames_in(share, len(own)) :] for share in shares] for name, own in frames.items()}
    pool = [
        clip._replace(numbers=range(frames[name].start, spans[name][-1].start, task.settings["pool_step"]))
        for name, clip in zip(frames, clips, strict=True)
    ]

    def performance(network: Network) -> Mapping[float, float]:
        by_video = [tallies(task, tracker, network, name, "train", own) for name, own in spans.items()]
        scores = map(pooled, zip(*by_video, strict=True))
        return {share: (one["MOTA"] + one["IDF1"]) / 200 for share, one in zip(shares, scores, strict=True)}

    annotator = Annotator(pool, tracker, parts, settings.clues, performance)
    transitions = collect_transitions(annotator, annotator.lengths, variants, settings, tracker.seed)
    save_transitions(out / "transitions.pt", transitions)
    spent = {"policy_frames": sum(map(len, frames.values())), "policy_boxes": sum(len(clip.objects) for clip in clips)}
    (out / "labels").write_text(json.dumps(spent))
