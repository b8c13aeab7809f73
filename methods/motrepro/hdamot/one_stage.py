"""The one-stage tracker that is being taught (our choice): CenterNet with an embedding, trained as FairMOT is."""

import copy
import math
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from motrepro.hdamot.clues import Clues, extract_clues
from motrepro.hdamot.settings import ClueSettings
from motrepro.hdamot.tracker_settings import OneStageSettings
from motrepro.models.detection.dense_objects import DenseObjects
from motrepro.models.detection.inference import detections, reid_head, trunk_maps
from motrepro.models.detection.network import Layers, Network
from motrepro.models.detection.sources import Frames
from motrepro.models.runtime import Runtime
from motrepro.training.composer import Composer
from motrepro.training.footage import Clip, Footage
from motrepro.training.loop import Trainer
from motrepro.training.objective import Objective, View, Views
from motrepro.training.pictures import MOST_TILES


@dataclass(frozen=True)
class OneStage:
    initial: Network
    settings: OneStageSettings
    runtime: Runtime
    seed: int

    def fit(self, labelled: Iterable[Clip], previous: Network | None = None) -> Network:
        """Train from the initial weights, or fine-tune `previous`. Neither of them changes."""
        clips, identities = [], 0
        for clip in labelled:
            known, ids = np.unique(clip.objects.ids, return_inverse=True)
            clips.append(clip._replace(objects=replace(clip.objects, ids=identities + ids)))
            identities += len(known)
        network = copy.deepcopy(previous or self.initial).requires_grad_()
        recipe = self.settings.refitting if previous else self.settings.training
        torch.manual_seed(self.seed)
        with tempfile.TemporaryDirectory() as folder:
            views = Views(Composer(Footage(clips, Path(folder)), recipe, self.seed))
            return Trainer(_Identifying(network, views, self.runtime, identities, self.settings.identity_weight)).fit()

    @torch.inference_mode()
    def clues(
        self,
        network: Network,
        pool: Iterable[tuple[Frames, Sequence[int]]],
        parts: Sequence[int],
        settings: ClueSettings,
    ) -> Clues:
        batches = []
        for frames, numbers in pool:
            for _, scale, maps, heatmaps, found in self._seen(network, frames, numbers):
                sides = 8 / scale * np.array([*heatmaps.shape[:0:-1]] * 2)
                boxes = [np.column_stack([rows[:, :4] / sides, rows[:, 4]]) for rows in found]
                batches.append(extract_clues(maps["stride8"].float(), heatmaps, boxes, parts, settings))
        return Clues.concatenate(batches)

    @torch.inference_mode()
    def observe(
        self, network: Network, frames: Frames, numbers: Sequence[int], lowest_score: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """The rows that `detect` gives, above a score, and an embedding for each."""
        rows, vectors = [], []
        for shown, scale, maps, _, found in self._seen(network, frames, numbers):
            found = [one[one[:, 4] > lowest_score] for one in found]
            rows += [np.insert(one, 0, number, axis=1) for number, one in zip(shown, found, strict=True)]
            with self.runtime.mixed_precision():
                vectors.append(reid_head(network)(DenseObjects(maps, [scale * one[:, :4] for one in found])).float())
        return np.concatenate(rows), torch.cat(vectors).cpu().numpy()

    def _seen(
        self, network: Network, frames: Frames, numbers: Sequence[int]
    ) -> Iterator[tuple[Sequence[int], float, Layers, torch.Tensor, list[np.ndarray]]]:
        for shown, scale, maps in trunk_maps(network, frames, numbers, self.runtime):
            with self.runtime.mixed_precision():
                outputs = network.detection_outputs(maps)
            heatmaps = outputs[0].amax(dim=1).sigmoid()
            yield shown, scale, maps, heatmaps, detections(network, outputs, scale, self.settings.nms)


class _Identifying(Objective):
    """Adds a cross-entropy over the identities labelled so far. It needs single frames only, so gaps are harmless."""

    def __init__(self, network: Network, views: Views, runtime: Runtime, identities: int, weight: float) -> None:
        super().__init__(network, views, runtime)
        self.classifier = nn.Linear(reid_head(network).dimension, max(identities, 1)).to(runtime.device)
        self._scale, self._weight = math.sqrt(2) * math.log(max(identities - 1, 2)), weight

    def loss(self, samples: Sequence[Sequence[View]], epoch: int) -> torch.Tensor:
        views = [view for [view] in samples]
        maps, ids = self.maps(views), np.concatenate([view.labels.ids for view in views]) // MOST_TILES
        loss = self.detection_loss(maps, views, epoch)
        if len(ids) < 2:  # batch norm needs two objects
            return loss
        with self.runtime.mixed_precision():
            vectors = reid_head(self.network)(DenseObjects(maps, [view.labels.xywh for view in views])).float()
        logits = self.classifier(self._scale * vectors)
        return loss + self._weight * functional.cross_entropy(logits, torch.from_numpy(ids).to(logits.device))
