"""The actions: frame-level diversity, as histograms of cosine similarities in S_frame (supplement §1).

Which histograms, and the largest similarity beside them, are our choice.
"""

import numpy as np

from motrepro.compiled import compiled
from motrepro.hdamot.clues import Clues
from motrepro.hdamot.pool import at_most, unlabelled
from motrepro.hdamot.settings import SelectionSettings

_CLUES = 4  # in S_frame
_ROWS_AT_ONCE = 1024


def action_size(settings: SelectionSettings) -> int:
    return _CLUES * (2 * settings.bins + 1)


class Actions:
    """Every frame's action, kept up to date as frames are picked.

    An action holds a histogram against the labelled frames for each clue, then one against the other unlabelled frames
    for each clue, then the largest similarity to a labelled frame for each clue (−1 while there is none).
    """

    def __init__(
        self, clues: Clues, labelled: np.ndarray, settings: SelectionSettings, rng: np.random.Generator
    ) -> None:
        size = len(clues)
        self._directions = [_directions(clue) for clue in clues.frame_space()]
        self._to_labelled, self._to_unlabelled = np.zeros((2, _CLUES, size, settings.bins), np.float32)
        self._nearest = np.full((_CLUES, size), -1, np.float32)
        known, self._others = (
            at_most(settings.references, side, rng) for side in (labelled, unlabelled(size, labelled))
        )
        weight = len(labelled) / max(len(known), 1)  # a sampled frame stands for several, and a later pick for one
        for clue, directions in enumerate(self._directions):
            known_directions, other_directions = directions[known].T, directions[self._others].T
            for start in range(0, size, _ROWS_AT_ONCE):
                rows = directions[start : start + _ROWS_AT_ONCE]
                self._add_labelled(clue, start, rows @ known_directions, known, weight)
                _tally(self._to_unlabelled[clue], start, rows @ other_directions, self._others, 1.0)

    def of(self, frames: np.ndarray) -> np.ndarray:
        counts = np.concatenate([self._to_labelled[:, frames], self._to_unlabelled[:, frames]]).swapaxes(0, 1)
        histograms = counts / counts.sum(axis=2, keepdims=True).clip(1)
        return np.hstack([histograms.reshape(len(frames), -1), self._nearest[:, frames].T])

    def label(self, frame: int) -> None:
        """Count an unlabelled frame as labelled from now on."""
        picked = np.array([frame])
        for clue, directions in enumerate(self._directions):
            similarities = (directions @ directions[frame])[:, None]
            self._add_labelled(clue, 0, similarities, picked, 1.0)
            if frame in self._others:
                _tally(self._to_unlabelled[clue], 0, similarities, picked, -1.0)

    def _add_labelled(self, clue: int, start: int, similarities: np.ndarray, frames: np.ndarray, weight: float) -> None:
        _tally(self._to_labelled[clue], start, similarities, frames, weight)
        nearest = self._nearest[clue, start : start + len(similarities)]
        np.maximum(nearest, similarities.max(axis=1, initial=-1), out=nearest)


def standardised(actions: np.ndarray, settings: SelectionSettings) -> np.ndarray:
    """Each action's difference from the mean one, with a variance of about 1 for each histogram and each maximum.

    A histogram is scaled as a whole: bin by bin, the nearly empty ones would count as much as the rest.
    """
    widths = np.repeat([settings.bins, 1], [2 * _CLUES, _CLUES])
    centred = actions - actions.mean(axis=0)
    spreads = np.sqrt(np.add.reduceat((centred**2).mean(axis=0), np.cumsum(widths) - widths))
    return centred / np.repeat(spreads + settings.least_spread, widths)


def _directions(clue: np.ndarray) -> np.ndarray:
    """Unit or zero vectors from the pool's mean. Uncentred, non-negative features would crowd into the top bin."""
    centred = clue.astype(np.float32)
    centred -= centred.mean(axis=0, dtype=np.float64)
    norms = np.linalg.norm(centred, axis=1, keepdims=True)
    return np.divide(centred, norms, out=centred, where=norms > 0)


@compiled
def _tally(counts: np.ndarray, start: int, similarities: np.ndarray, references: np.ndarray, weight: float) -> None:
    """Add the similarities of frames `start` onwards to their histograms, but not a frame's similarity to itself."""
    bins = counts.shape[1]
    for row in range(len(similarities)):
        for column in range(len(references)):
            if references[column] != start + row:
                place = int((similarities[row, column] + 1) * bins / 2)
                counts[start + row, min(max(place, 0), bins - 1)] += weight
