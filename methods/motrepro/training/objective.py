"""What a network is trained for. Here: detection alone. Each paper adds its own identity loss."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from torch import nn

from motrepro.models.detection.network import Layers, Network
from motrepro.models.runtime import Runtime
from motrepro.training.composer import Composer
from motrepro.training.painting import paint
from motrepro.training.pictures import Labels, Picture, labels_of, truth_of

Function = TypeVar("Function", bound=Callable[..., Any])


class View(NamedTuple):
    picture: Picture
    labels: Labels


@dataclass(frozen=True)
class Views:
    """Makes the views of one sample. It runs in the loader's workers, so it holds no network."""

    composer: Composer

    def __call__(self, epoch: int, index: int) -> list[View]:
        return [self.labelled(self.composer.picture(index, epoch))]

    def labelled(self, picture: Picture) -> View:
        return View(picture, labels_of(picture, self.composer.footage, self.identities))

    def identities(self, clip: int) -> np.ndarray:
        return self.composer.footage.boxes(clip).ids


class Objective(nn.Module):
    """A module, so that a checkpoint holds the network and all that an objective keeps beside it."""

    def __init__(self, network: Network, views: Views, runtime: Runtime) -> None:
        super().__init__()
        self.network, self.views, self.runtime = network.placed_on(runtime.device), views, runtime
        self.recipe = views.composer.recipe
        self._trunk = self.accelerated(network.trunk.forward)
        self._detection_outputs = self.accelerated(network.detection_outputs)

    def accelerated(self, function: Function) -> Function:
        return torch.compile(function, dynamic=False) if self.recipe.compiled else function  # type: ignore[return-value]

    def begin_epoch(self, epoch: int) -> None:
        """Runs before an epoch's first step."""

    def loss(self, samples: Sequence[Sequence[View]], epoch: int) -> torch.Tensor:
        views = [first for first, *_ in samples]
        return self.detection_loss(self.maps(views), views, epoch)

    def after_step(self) -> None:
        """Runs once the weights have changed."""

    def maps(self, views: Sequence[View], trunk: Callable[[Layers], Layers] | None = None) -> Layers:
        """From the network's own trunk, unless another is given."""
        layers = paint([view.picture for view in views], self.runtime.device)
        with self.runtime.mixed_precision():
            return (trunk or self._trunk)(layers)

    def detection_loss(self, maps: Layers, views: Sequence[View], epoch: int) -> torch.Tensor:
        with self.runtime.mixed_precision():
            outputs = self._detection_outputs(maps)
        truth = truth_of([view.labels for view in views], self.runtime.device)
        return self.network.head.loss(outputs, truth, refining=self.recipe.is_final(epoch) or not self.recipe.mosaic)
