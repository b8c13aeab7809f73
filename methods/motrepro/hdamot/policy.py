"""A policy: an IFSN with the settings that its inputs are made by, and the rewards that it learned from."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import torch

from motrepro.hdamot.actions import action_size
from motrepro.hdamot.clues import Clues
from motrepro.hdamot.cooperation import Scorer, pick_round
from motrepro.hdamot.ifsn import Ifsn
from motrepro.hdamot.settings import HdamotSettings, Variant
from motrepro.hdamot.state import state_of, state_size
from motrepro.models.checkpoints import read_checkpoint, save_checkpoint
from motrepro.settings import Settings


class _Record(Settings):
    """What a policy's file holds beside the weights."""

    variant: Variant
    settings: HdamotSettings
    rewards: tuple[float, ...]


@dataclass(frozen=True)
class Policy:
    network: Ifsn
    variant: Variant
    settings: HdamotSettings
    rewards: tuple[float, ...] = ()  # the reward curve: one for each transition, in order

    @classmethod
    def untrained(cls, variant: Variant, settings: HdamotSettings, seed: int) -> Self:
        with torch.random.fork_rng(devices=[]):  # the tracker's training draws from the same global generator
            torch.default_generator.manual_seed(seed)
            network = Ifsn(state_size(variant.parts), action_size(settings.selection), settings.network)
        return cls(network, variant, settings)

    @classmethod
    def load(cls, path: Path) -> Self:
        values, weights = read_checkpoint(path)
        record = _Record.parse(values, str(path))
        network = cls.untrained(record.variant, record.settings, seed=0).network
        network.load_state_dict(weights)
        return cls(network, record.variant, record.settings, record.rewards)

    def save(self, path: Path) -> None:
        save_checkpoint(path, self.network, _Record(variant=self.variant, settings=self.settings, rewards=self.rewards))

    def scorer(self, state: np.ndarray) -> Scorer:
        @torch.no_grad()
        def score(cooperation: np.ndarray, actions: np.ndarray) -> np.ndarray:
            return self.network(*(torch.from_numpy(one)[None] for one in (state, cooperation, actions)))[0].numpy()

        return score

    def pick(self, clues: Clues, labelled: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
        """A round of greedy picks, in the order made."""
        selection = self.settings.selection
        score = self.scorer(state_of(clues, labelled, self.variant.parts, selection, rng))
        return np.array([pick.frame for pick in pick_round(clues, labelled, count, score, selection, rng)], int)
