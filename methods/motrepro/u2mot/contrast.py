"""The InfoNCE loss between the queries and a key view, and the queues that supply further negatives."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from motrepro.u2mot.settings import LossSettings


class Embedded(NamedTuple):
    """One view of a batch. Each has a row for every object."""

    vectors: torch.Tensor
    images: torch.Tensor  # which sample of the batch it is in
    ids: torch.Tensor
    videos: np.ndarray
    classes: np.ndarray  # from 0

    @classmethod
    def of(cls, vectors: torch.Tensor, videos: np.ndarray, classes: np.ndarray, ids: Sequence[np.ndarray]) -> Self:
        """`ids` has an entry for each sample."""
        images = np.repeat(np.arange(len(ids)), [len(one) for one in ids])
        return cls(vectors, _beside(vectors, images), _beside(vectors, np.concatenate(ids)), videos, classes)


class Contrast(nn.Module):
    """Keeps a first-in, first-out queue of past keys for each class and video. They start as random unit vectors."""

    queues: torch.Tensor

    def __init__(self, videos: int, classes: int, dimension: int, settings: LossSettings) -> None:
        super().__init__()
        others = max(videos - 1, 1)  # a lone video draws from a second queue, which stays random
        shape = (classes, others + 1, -(-settings.queue // others), dimension)
        self.register_buffer("queues", functional.normalize(torch.randn(shape), dim=3))
        self._heads = np.zeros((classes, videos), int)
        self._draws, self._settings = -(-settings.negatives // others), settings

    def forward(self, queries: Embedded, past: Embedded, augmented: Embedded, past_weight: float) -> torch.Tensor:
        """The two key views' losses, weighted. The past keys then join the queues."""
        to_queue, usable = self.draw(queries)
        past_loss, augmented_loss = (info_nce(queries, k, to_queue, usable, self._settings) for k in (past, augmented))
        self.push(past)
        return past_weight * past_loss + (1 - past_weight) * augmented_loss

    def draw(self, queries: Embedded) -> tuple[torch.Tensor, torch.Tensor]:
        """Each query's cosines to random entries of its class, from each video in turn; and which are of others'."""
        _, count, length, _ = self.queues.shape
        places = torch.randperm(max(length, self._draws))[: self._draws].numpy() % length
        videos, vectors = np.tile(np.arange(count), self._draws), queries.vectors
        entries = self.queues.flatten(1, 2).index_select(1, _beside(vectors, videos * length + places.repeat(count)))
        cosines = (vectors @ entries.flatten(0, 1).T).unflatten(1, entries.shape[:2])
        own_class = cosines[_beside(vectors, np.arange(len(vectors))), _beside(vectors, queries.classes)]
        return own_class, _beside(vectors, queries.videos)[:, None] != _beside(vectors, videos)

    def push(self, keys: Embedded) -> None:
        _, count, length, _ = self.queues.shape
        rows, places = [], []
        for kind, video in np.unique([keys.classes, keys.videos], axis=1).T:
            rows.append(np.flatnonzero((keys.classes == kind) & (keys.videos == video))[-length:])
            places.append(
                (kind * count + video) * length + (self._heads[kind, video] + np.arange(len(rows[-1]))) % length
            )
            self._heads[kind, video] += len(rows[-1])
        sources, targets = (_beside(self.queues, np.concatenate(parts)) for parts in (rows, places))
        self.queues.flatten(0, 2)[targets] = keys.vectors[sources]

    def get_extra_state(self) -> torch.Tensor:
        return torch.from_numpy(self._heads)

    def set_extra_state(self, state: torch.Tensor) -> None:
        self._heads = state.numpy().copy()


def info_nce(
    queries: Embedded, keys: Embedded, to_queue: torch.Tensor, usable: torch.Tensor, settings: LossSettings
) -> torch.Tensor:
    """The mean loss of the objects that are in both views, or 0. `to_queue` holds each query's cosine to each entry.

    The positive is the object's own key. The negatives are its image's other keys and queries, and then as many
    `usable` entries as make up `settings.negatives`.
    """
    same_image = queries.images[:, None] == keys.images
    positive = same_image & (queries.ids[:, None] == keys.ids)
    paired = positive.any(dim=1)
    if not paired.any():
        return 0 * queries.vectors.sum()

    cosines, counted = [queries.vectors @ keys.vectors.T], [same_image & positive.any(dim=0)]
    if settings.query_negatives:
        cosines.append(queries.vectors @ queries.vectors.T)
        counted.append(((queries.images[:, None] == queries.images) & paired).fill_diagonal_(False))
    lacking = settings.negatives + 1 - torch.cat(counted, dim=1).sum(dim=1, keepdim=True)
    counted.append(usable & (usable.cumsum(dim=1) <= lacking))

    logits = torch.cat([*cosines, to_queue], dim=1).masked_fill(~torch.cat(counted, dim=1), -torch.inf)[paired]
    return functional.cross_entropy(logits / settings.temperature, positive[paired].int().argmax(dim=1))


def _beside(tensor: torch.Tensor, array: np.ndarray) -> torch.Tensor:
    return torch.from_numpy(array).to(tensor.device, non_blocking=True)
