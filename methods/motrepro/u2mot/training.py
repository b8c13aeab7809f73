"""Contrastive training of a ReID head on pseudo-tracklets, which are refreshed before every epoch."""

import copy
from collections.abc import Sequence

import torch

from motrepro.data.boxes import Boxes
from motrepro.models.heads import Head, fit_statistics
from motrepro.models.maps import VideoMaps
from motrepro.models.objects import Objects, embed
from motrepro.progress import progress
from motrepro.u2mot import schedule
from motrepro.u2mot.contrast import Embedded, Queues, info_nce
from motrepro.u2mot.samples import Labelled, Render, Sample, Sampler
from motrepro.u2mot.settings import LabellingSettings, TrainingSettings
from motrepro.u2mot.tracklets import Tracklets, label, true_tracklets


def train(
    head: Head,
    videos: Sequence[tuple[VideoMaps, Boxes]],
    settings: TrainingSettings,
    labelling: LabellingSettings,
    seed: int,
    render: Render | None = None,
) -> list[float]:
    """Train `head`, whose statistics are fitted, in place. Returns each epoch's mean loss."""
    sampler, learner = Sampler(videos, settings, seed, render), Learner(head, len(videos), settings)
    steps, losses = sampler.steps_per_epoch, []
    for epoch in progress(range(settings.epochs), f"seed {seed}, epoch"):
        tracklets = refreshed_tracklets(head, videos, settings, labelling)
        head.train()
        total = sum(learner.step(sampler.batch(tracklets, epoch), epoch, (step + 1) / steps) for step in range(steps))
        losses.append(total / steps)
        fit_statistics(head, videos)
    return losses


def refreshed_tracklets(
    head: Head, videos: Sequence[tuple[VideoMaps, Boxes]], settings: TrainingSettings, labelling: LabellingSettings
) -> list[Tracklets]:
    if settings.identities == "true":
        return [true_tracklets(boxes) for _, boxes in videos]
    return [label(boxes, embed(head, maps, boxes), labelling) for maps, boxes in videos]


class Learner:
    """The query encoder with its optimiser, and the momentum encoder with its queues."""

    def __init__(self, head: Head, videos: int, settings: TrainingSettings) -> None:
        self._head, self._settings = head, settings
        self._key_head = copy.deepcopy(head).requires_grad_(False).train()
        self._queues = Queues(videos, head.dimension, settings.loss)
        weights = [parameter for parameter in head.parameters() if parameter.ndim > 1]
        others = [parameter for parameter in head.parameters() if parameter.ndim <= 1]
        groups = [{"params": weights, "weight_decay": settings.weight_decay}, {"params": others, "weight_decay": 0.0}]
        self._optimiser = torch.optim.AdamW(groups, fused=True)

    def step(self, samples: list[Sample], epoch: int, share_of_epoch: float) -> float:
        settings, videos = self._settings, [sample.video for sample in samples]
        views = [[sample.query for sample in samples], [s.past for s in samples], [s.augmented for s in samples]]
        if any(sum(len(one.ids) for one in view) < 2 for view in views):  # batch norm needs two objects
            return 0.0
        queries = _embedded(self._head, videos, views[0])
        past, augmented = (_embedded(self._key_head, videos, view) for view in views[1:])
        entries, entry_videos = self._queues.draw()
        to_queue = queries.vectors @ entries.T
        past_loss, augmented_loss = (
            info_nce(queries, k, to_queue, entry_videos, settings.loss) for k in (past, augmented)
        )
        weight = schedule.past_weight(settings, epoch)
        loss = weight * past_loss + (1 - weight) * augmented_loss

        for group in self._optimiser.param_groups:
            group["lr"] = settings.learning_rate * schedule.rate_factor(settings, epoch + share_of_epoch)
        self._optimiser.zero_grad()
        loss.backward()
        self._optimiser.step()
        for key, query in zip(self._key_head.parameters(), self._head.parameters(), strict=True):
            key.lerp_(query.detach(), 1 - settings.loss.momentum)
        self._queues.push(past)
        return loss.item()


def _embedded(head: Head, videos: list[int], views: list[Labelled]) -> Embedded:
    return Embedded.of(head(Objects([one.view for one in views])), videos, [one.ids for one in views])
