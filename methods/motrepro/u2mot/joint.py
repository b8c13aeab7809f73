"""U2MOT on a whole network: the contrastive loss beside the detection loss, or alone on a frozen detector."""

import copy
from collections.abc import Callable, Sequence

import numpy as np
import torch

from motrepro.models.detection.dense_objects import DenseObjects
from motrepro.models.detection.inference import embed_boxes, reid_head
from motrepro.models.detection.network import Layers, Network
from motrepro.models.runtime import Runtime
from motrepro.progress import progress
from motrepro.training.objective import Objective, View
from motrepro.training.optimisation import follow
from motrepro.u2mot import schedule
from motrepro.u2mot.contrast import Contrast, Embedded
from motrepro.u2mot.key_views import ThreeViews
from motrepro.u2mot.settings import LabellingSettings
from motrepro.u2mot.tracklets import label, true_tracklets


class Joint(Objective):
    """`repaint` changes a third view before it is painted, for FD-GAN."""

    views: ThreeViews

    def __init__(
        self,
        network: Network,
        views: ThreeViews,
        runtime: Runtime,
        labelling: LabellingSettings,
        repaint: Callable[[View], View] | None = None,
    ) -> None:
        super().__init__(network, views, runtime)
        self._labelling, self._repaint, self._footage = labelling, repaint, views.composer.footage
        self.keys = copy.deepcopy(network).requires_grad_(False)
        self._key_trunk = self.accelerated(self.keys.trunk.forward)
        self._followed = list(self.keys.parameters()), list(network.parameters())
        shape = len(self._footage.clips), len(network.blueprint.classes), reid_head(network).dimension
        self.contrast = Contrast(*shape, views.method.loss).to(runtime.device)

    def begin_epoch(self, epoch: int) -> None:
        """Relabel every video with the current query network. In still images, each box is its own object."""
        for clip in progress(self._footage.clips, "labelling video"):
            boxes = self._footage.boxes(clip)
            if self._footage.still[clip] or self.views.method.identities == "true":
                tracklets = true_tracklets(boxes)
            else:
                embeddings = embed_boxes(self.network, self._footage.frames(clip), boxes, self.runtime)
                tracklets = label(boxes, embeddings, self._labelling)
            self.views.keep(clip, tracklets)

    def loss(self, samples: Sequence[Sequence[View]], epoch: int) -> torch.Tensor:
        queries, past, third = zip(*samples, strict=True)
        third = tuple(map(self._repaint, third)) if self._repaint else third
        maps = self.maps(queries)
        identity = self.identity_loss(maps, queries, (past, third), epoch)
        if self.network.detector_frozen:
            return identity
        weight = schedule.identity_weight(self.recipe, epoch)
        return (1 + weight) * self.detection_loss(maps, queries, epoch) + weight * identity

    def after_step(self) -> None:
        follow(*self._followed, self.views.method.loss.momentum)

    def identity_loss(
        self, maps: Layers, queries: Sequence[View], keys: Sequence[Sequence[View]], epoch: int
    ) -> torch.Tensor:
        if any(sum(len(view.labels.ids) for view in views) < 2 for views in (queries, *keys)):
            return torch.zeros((), device=self.runtime.device, requires_grad=True)  # batch norm needs two objects
        with torch.no_grad():
            past, third = (self._embedded(self.keys, self.maps(views, self._key_trunk), views) for views in keys)
        query = self._embedded(self.network, maps, queries)
        return self.contrast(query, past, third, schedule.past_weight(self.recipe, epoch))

    def _embedded(self, network: Network, maps: Layers, views: Sequence[View]) -> Embedded:
        labels = [view.labels for view in views]
        with self.runtime.mixed_precision():
            vectors = reid_head(network)(DenseObjects(maps, [one.xywh for one in labels])).float()
        clips, classes = np.concatenate([one.clips for one in labels]), np.concatenate([one.classes for one in labels])
        return Embedded.of(vectors, clips, classes, [one.ids for one in labels])
