"""The actions: frame-level diversity, as histograms of cosine similarities in S_frame (supplement §1).

Which histograms, and the largest similarity beside them, are our choice.
"""

from typing import NamedTuple

import numpy as np

from motrepro.compiled import compiled
from motrepro.hdamot.clues import Clues
from motrepro.hdamot.pool import at_most, unlabelled
from motrepro.hdamot.settings import SelectionSettings

_CLUES = 4  # in S_frame
_ROWS_AT_ONCE = 1024
_PICKS_AT_ONCE = 64  # a pass over the pool's clues is bound by memory, so one pick costs almost as much as many


def action_size(settings: SelectionSettings) -> int:
    return _CLUES * (2 * settings.bins + 1)


class _Change(NamedTuple):
    """Frames to add to each kind of histogram, and how many times each counts."""

    labelled: np.ndarray
    labelled_weight: float
    unlabelled: np.ndarray
    unlabelled_weight: float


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
        self._counts = np.zeros((size, 2, _CLUES, settings.bins), np.float32)
        self._nearest = np.full((size, _CLUES), -1, np.float32)
        self._pending: list[int] = []  # picks that the two arrays above do not yet count
        known, self._others = (
            at_most(settings.references, side, rng) for side in (labelled, unlabelled(size, labelled))
        )
        weight = len(labelled) / max(len(known), 1)  # a sampled frame stands for several, and a later pick for one
        self._apply(_Change(known, weight, self._others, 1.0))

    def of(self, frames: np.ndarray) -> np.ndarray:
        counts, nearest = self._changed(frames, self._pending_change())
        histograms = counts / counts.sum(axis=3, keepdims=True).clip(1)
        return np.hstack([histograms.reshape(len(frames), -1), nearest])

    def label(self, frame: int) -> None:
        """Count an unlabelled frame as labelled from now on."""
        self._pending.append(frame)
        if len(self._pending) == _PICKS_AT_ONCE:
            self._apply(self._pending_change())
            self._pending.clear()

    def _pending_change(self) -> _Change:
        picks = np.array(self._pending, int)
        return _Change(picks, 1.0, picks[np.isin(picks, self._others)], -1.0)

    def _apply(self, change: _Change) -> None:
        size = len(self._counts)
        for frames in np.split(np.arange(size), range(_ROWS_AT_ONCE, size, _ROWS_AT_ONCE)):
            self._counts[frames], self._nearest[frames] = self._changed(frames, change)

    def _changed(self, frames: np.ndarray, change: _Change) -> tuple[np.ndarray, np.ndarray]:
        """Copies of these frames' counts and largest similarities, with the change made."""
        counts, nearest = self._counts[frames], self._nearest[frames]
        for clue, directions in enumerate(self._directions):
            rows = directions[frames]
            to_labelled, to_unlabelled = rows @ directions[change.labelled].T, rows @ directions[change.unlabelled].T
            _tally(counts[:, 0, clue], to_labelled, frames, change.labelled, change.labelled_weight)
            _tally(counts[:, 1, clue], to_unlabelled, frames, change.unlabelled, change.unlabelled_weight)
            nearest[:, clue] = np.maximum(nearest[:, clue], to_labelled.max(axis=1, initial=-1))
        return counts, nearest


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
def _tally(counts: np.ndarray, similarities: np.ndarray, rows: np.ndarray, columns: np.ndarray, weight: float) -> None:
    """Add each row of similarities to its histogram. `rows` and `columns` name the frames: none counts itself."""
    bins = counts.shape[1]
    for row in range(len(rows)):
        for column in range(len(columns)):
            if rows[row] != columns[column]:
                place = int((similarities[row, column] + 1) * bins / 2)
                counts[row, min(max(place, 0), bins - 1)] += weight
