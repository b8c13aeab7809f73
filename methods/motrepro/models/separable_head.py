"""A ReID head small enough to learn from a few hundred identities on frozen maps (docs/model.md)."""

from collections.abc import Mapping, Sequence

import torch
from torch import nn
from torch.nn import functional

from motrepro.models.objects import Centres, grid
from motrepro.models.settings import Branch


class SeparableHead(nn.Module):
    """Branches of unit length, weighted and joined. Of a box, it knows only the centre."""

    def __init__(self, channels: Mapping[str, int], branches: Sequence[Branch]) -> None:
        super().__init__()
        self.branches = nn.ModuleList(_SeparableConvolution(channels[one.map], one) for one in branches)
        self.log_weights = nn.Parameter(torch.zeros(len(branches)))
        self.dimension = sum(one.patterns * one.channels for one in branches)

    def forward(self, objects: Centres) -> torch.Tensor:
        weights = functional.normalize(self.log_weights.exp(), dim=0)
        return torch.cat([weight * branch(objects) for weight, branch in zip(weights, self.branches, strict=True)], 1)


class _SeparableConvolution(nn.Module):
    """All channels share the spatial patterns, and all patterns the channel mix, which leaves little to overfit."""

    def __init__(self, channels: int, branch: Branch) -> None:
        super().__init__()
        self.branch, self.offsets = branch, branch.cell * grid(*branch.grid)
        self.norm = nn.BatchNorm1d(channels, affine=False)
        self.patterns = nn.Parameter(nn.init.orthogonal_(torch.empty(branch.patterns, len(self.offsets))))
        self.mix = nn.Parameter(nn.init.orthogonal_(torch.empty(channels, branch.channels)))

    def forward(self, objects: Centres) -> torch.Tensor:
        cells = objects.read(self.branch.map, objects.centres[:, None] + self.offsets, self.branch.cell)
        if self.training:
            patterns = self._weighted_sums(self.norm(cells.flatten(0, 1)).view_as(cells))
        else:  # with fixed statistics, the same comes of normalising the few sums in place of the many cells
            mean, variance = self.norm.get_buffer("running_mean"), self.norm.get_buffer("running_var")
            patterns = self._weighted_sums(cells) - self.patterns.sum(dim=1, keepdim=True) * mean
            patterns = patterns * (variance + self.norm.eps).rsqrt()
        return functional.normalize((patterns @ self.mix).flatten(1))

    def _weighted_sums(self, cells: torch.Tensor) -> torch.Tensor:
        return torch.bmm(self.patterns.expand(len(cells), -1, -1), cells)
