"""The InfoNCE loss between the queries and a key view, and the queues that supply further negatives."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from torch.nn import functional

from motrepro.u2mot.settings import LossSettings


class Embedded(NamedTuple):
    """One view of a batch. Each tensor has a row for every object."""

    vectors: torch.Tensor
    images: torch.Tensor  # which sample of the batch it is in
    videos: torch.Tensor
    ids: torch.Tensor

    @classmethod
    def of(cls, vectors: torch.Tensor, videos: Sequence[int], ids: Sequence[np.ndarray]) -> Self:
        """`videos` and `ids` have an entry for each sample."""
        images = torch.from_numpy(np.repeat(np.arange(len(ids)), [len(one) for one in ids]))
        return cls(vectors, images, torch.tensor(videos)[images], torch.from_numpy(np.concatenate(ids)))


class Queues:
    """A first-in, first-out queue of past keys for each video. They start as random unit vectors."""

    def __init__(self, videos: int, dimension: int, settings: LossSettings) -> None:
        others = max(videos - 1, 1)  # a lone video draws from a second queue, which stays random
        self._keys = functional.normalize(torch.randn(others + 1, -(-settings.queue // others), dimension), dim=2)
        self._heads = [0] * videos
        self._draws = -(-settings.negatives // others)

    def push(self, keys: Embedded) -> None:
        length = self._keys.shape[1]
        for video in keys.videos.unique().tolist():
            vectors = keys.vectors[keys.videos == video][-length:]
            self._keys[video, (self._heads[video] + torch.arange(len(vectors))) % length] = vectors
            self._heads[video] = (self._heads[video] + len(vectors)) % length

    def draw(self) -> tuple[torch.Tensor, torch.Tensor]:
        """Random entries, from each video in turn, and the video of each."""
        count, length, _ = self._keys.shape
        places = torch.randperm(max(length, self._draws))[: self._draws] % length
        videos = torch.arange(count).repeat(self._draws)
        return self._keys.flatten(0, 1).index_select(0, videos * length + places.repeat_interleave(count)), videos


def info_nce(
    queries: Embedded, keys: Embedded, to_queue: torch.Tensor, queue_videos: torch.Tensor, settings: LossSettings
) -> torch.Tensor:
    """The mean loss of the objects that are in both views, or 0. `to_queue` holds each query's cosine to each entry.

    The positive is the object's own key. The negatives are its image's other keys and queries, and then as many
    queued keys of other videos as make up `settings.negatives`.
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
    other_video = queries.videos[:, None] != queue_videos
    counted.append(other_video & (other_video.cumsum(dim=1) <= lacking))

    logits = torch.cat([*cosines, to_queue], dim=1).masked_fill(~torch.cat(counted, dim=1), -torch.inf)[paired]
    return functional.cross_entropy(logits / settings.temperature, positive[paired].int().argmax(dim=1))
