"""The environment of a fully labelled pool: it stands in for the person who labels the frames that are picked."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from motrepro.hdamot.environment import Outcome
from motrepro.hdamot.one_stage import OneStage
from motrepro.hdamot.settings import ClueSettings
from motrepro.models.detection.network import Network
from motrepro.training.footage import Clip


@dataclass(frozen=True)
class Annotator:
    pool: Sequence[Clip]  # each video's frames that can be picked, with all of their labels
    tracker: OneStage
    parts: Sequence[int]
    settings: ClueSettings
    performance: Callable[[Network], Mapping[float, float]] = lambda _: {}

    @property
    def lengths(self) -> list[int]:
        return [len(clip.numbers) for clip in self.pool]

    def start(self, labelled: np.ndarray) -> Outcome:
        return self._outcome(self.tracker.fit(self.revealed(labelled)))

    def refit(self, labelled: np.ndarray, previous: Outcome) -> Outcome:
        return self._outcome(self.tracker.fit(self.revealed(labelled), previous.tracker))

    def picked(self, labelled: np.ndarray) -> list[np.ndarray]:
        """Each video's frame numbers, for indices into the pool."""
        chosen = np.split(np.isin(np.arange(sum(self.lengths)), labelled), np.cumsum(self.lengths)[:-1])
        return [np.array(clip.numbers)[own] for clip, own in zip(self.pool, chosen, strict=True)]

    def revealed(self, labelled: np.ndarray) -> Iterator[Clip]:
        """The only way by which labels leave the pool."""
        for clip, numbers in zip(self.pool, self.picked(labelled), strict=True):
            if len(numbers):
                objects, ignored = (boxes[np.isin(boxes.frames, numbers)] for boxes in (clip.objects, clip.ignored))
                yield Clip(clip.frames, numbers.tolist(), objects, ignored)

    def _outcome(self, network: Network) -> Outcome:
        frames = ((clip.frames, clip.numbers) for clip in self.pool)
        return Outcome(
            self.tracker.clues(network, frames, self.parts, self.settings), self.performance(network), network
        )
