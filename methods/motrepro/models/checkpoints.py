"""A network's file: its format's version, its settings and its weights. Loading one runs no pickled code."""

from pathlib import Path
from typing import Any

import torch

from motrepro.errors import InputError
from motrepro.settings import Settings

CHECKPOINT_FORMAT = 1


def save_checkpoint(path: Path, network: torch.nn.Module, settings: Settings) -> None:
    torch.save({"format": CHECKPOINT_FORMAT, "settings": settings.model_dump(), "weights": network.state_dict()}, path)


def read_checkpoint(path: Path) -> tuple[dict[str, Any], dict[str, torch.Tensor]]:
    """The settings and the weights."""
    checkpoint = torch.load(path, map_location="cpu", weights_only=True)
    if checkpoint.get("format") != CHECKPOINT_FORMAT:
        raise InputError(f"{path} has format {checkpoint.get('format')}; this version reads {CHECKPOINT_FORMAT}.")
    return checkpoint["settings"], checkpoint["weights"]
