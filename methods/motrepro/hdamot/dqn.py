"""Fitting a policy to stored transitions by Double DQN, where a round's value is the mean of its picks' scores.

The supplement gives neither the reward nor the algorithm: all of this is our choice.
"""

import copy
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch.nn import functional

from motrepro.hdamot.ifsn import Ifsn
from motrepro.hdamot.policy import Policy
from motrepro.hdamot.pool import at_most
from motrepro.hdamot.settings import FittingSettings, HdamotSettings, Variant
from motrepro.hdamot.transitions import Round, Transition
from motrepro.training.optimisation import decay_groups


def fit_policy(transitions: Sequence[Transition], variant: Variant, settings: HdamotSettings, seed: int) -> Policy:
    """Train `Policy.untrained(variant, settings, seed)`. The transitions must share its `settings.selection`."""
    if not transitions or variant.parts not in transitions[0].played.states:
        raise ValueError(f"there are no transitions with states for K = {variant.parts}")
    if variant.reward_share not in transitions[0].gains:
        raise ValueError(f"the transitions have no rewards for the share {variant.reward_share}")
    fitting, policy = settings.fitting, Policy.untrained(variant, settings, seed)
    rewards = 1 + torch.tanh(
        fitting.reward_gain * torch.tensor([one.gains[variant.reward_share] for one in transitions])
    )
    latest = slice(-fitting.replay, None)
    _train(policy.network, transitions[latest], rewards[latest], variant.parts, fitting, np.random.default_rng(seed))
    return replace(policy, rewards=tuple(rewards.tolist()))


def _train(
    network: Ifsn,
    replay: Sequence[Transition],
    rewards: torch.Tensor,
    parts: int,
    settings: FittingSettings,
    rng: np.random.Generator,
) -> None:
    origins = torch.tensor([transition.origin for transition in replay])
    if settings.baseline:
        advantages = _less_group_means(rewards, origins)
        rewards = settings.reward_spread * advantages / advantages.square().mean().sqrt().clamp(min=1e-6)
    if settings.flat_start:
        torch.nn.init.zeros_(network.output.weight)
    groups = decay_groups(network.parameters(), settings.weight_decay)
    optimiser = torch.optim.Adam(groups, settings.learning_rate, fused=True)

    for update in range(settings.updates):
        if update % settings.target_period == 0:
            target = copy.deepcopy(network)
        if update % settings.target_period % settings.choice_period == 0:
            futures = torch.tensor([next_value(network, target, one.following, parts) for one in replay])
            returns = rewards + settings.discount * futures
        batch = at_most(settings.batch, np.arange(len(replay)), rng)
        errors = _values(network, [replay[row].played for row in batch], parts, settings, rng) - returns[batch]
        if settings.baseline:  # what siblings share tells nothing of their actions, so the network need not fit it
            errors = _less_group_means(errors, origins[batch])
        optimiser.zero_grad()
        functional.huber_loss(errors, torch.zeros_like(errors)).backward()
        optimiser.step()


@torch.no_grad()
def next_value(online: Ifsn, target: Ifsn, following: Round | None, parts: int) -> float:
    """The target network's mean score for the candidates that the online network prefers."""
    if following is None:
        return 0.0
    states, cooperation, actions = following
    state = states[parts].expand(len(actions), -1)
    best = online(state, cooperation, actions).argmax(dim=1)
    return target(state, cooperation, actions.take_along_dim(best[:, None, None], dim=1)).mean().item()


def _values(
    network: Ifsn, rounds: list[Round], parts: int, settings: FittingSettings, rng: np.random.Generator
) -> torch.Tensor:
    """Each round's mean score over a sample of its picks."""
    picks = [rng.permutation(len(one.actions))[: settings.batch_picks] for one in rounds]
    owners = torch.from_numpy(np.repeat(np.arange(len(rounds)), [len(rows) for rows in picks]))
    scores = network(
        torch.stack([one.states[parts] for one in rounds])[owners],
        torch.cat([one.cooperation[rows] for one, rows in zip(rounds, picks, strict=True)]),
        torch.cat([one.actions[rows] for one, rows in zip(rounds, picks, strict=True)]),
    )
    return _group_means(scores[:, 0], owners)


def _group_means(values: torch.Tensor, groups: torch.Tensor) -> torch.Tensor:
    sizes = groups.bincount().clamp(min=1)
    return torch.zeros(len(sizes)).index_add(0, groups, values) / sizes


def _less_group_means(values: torch.Tensor, groups: torch.Tensor) -> torch.Tensor:
    return values - _group_means(values, groups)[groups]
