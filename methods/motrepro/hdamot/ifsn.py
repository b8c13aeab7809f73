"""The informative frame selection network (supplement §1, Figure 2)."""

import torch
from torch import nn

from motrepro.hdamot.settings import IfsnSettings


class Ifsn(nn.Module):
    def __init__(self, state_size: int, action_size: int, settings: IfsnSettings) -> None:
        super().__init__()
        narrow, wide = settings.cooperation_width, settings.hidden_width
        self.cooperation = nn.Sequential(nn.Linear(state_size + action_size + 1, narrow), nn.ReLU())
        self.hidden = nn.Sequential(
            nn.Linear(state_size + action_size + narrow, wide), nn.ReLU(), nn.Linear(wide, wide), nn.ReLU()
        )
        self.output = nn.Linear(wide, 1)
        nn.init.constant_(self.output.bias, settings.initial_score)

    def forward(self, states: torch.Tensor, cooperation: torch.Tensor, actions: torch.Tensor) -> torch.Tensor:
        """(picks, S), (picks, A + 1) and (picks, candidates, A) to the scores, (picks, candidates)."""
        context = torch.cat([states, self.cooperation(torch.cat([states, cooperation], dim=1))], dim=1)
        inputs = torch.cat([context[:, None].expand(-1, actions.shape[1], -1), actions], dim=2)
        return self.output(self.hidden(inputs)).relu()[..., 0]
