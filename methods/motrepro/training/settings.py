"""How a network is trained. Defaults are U2MOT's, but for the schedule's optimiser."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from motrepro.models.settings import Side
from motrepro.settings import Settings, Share


class AugmentationSettings(Settings):
    rotation: Annotated[float, Field(ge=0, le=45)] = 10  # degrees either way
    shear: Annotated[float, Field(ge=0, le=20)] = 2  # degrees either way
    scale: tuple[PositiveFloat, PositiveFloat] = (0.1, 2)
    shift: Share = 0.1  # of the image, either way
    flip: bool = True


class Schedule(Settings):
    epochs: PositiveInt = 30
    final_epochs: NonNegativeInt = 5  # at the lowest rate, without the random affine map, mosaic or mixup
    steps_per_epoch: PositiveInt | None = None  # None takes every frame once
    batch: PositiveInt = 12  # frames
    learning_rate: PositiveFloat = 1e-3  # the peak
    weight_decay: NonNegativeFloat = 0
    augmentation: AugmentationSettings = AugmentationSettings()

    def is_final(self, epoch: int) -> bool:
        return epoch >= self.epochs - self.final_epochs

    def epoch_steps(self, frames: int) -> int:
        return self.steps_per_epoch or -(-frames // self.batch)

    @model_validator(mode="after")
    def _check_epochs(self) -> Self:
        if self.final_epochs >= self.epochs:
            raise ValueError(f"final_epochs ({self.final_epochs}) must be fewer than epochs ({self.epochs})")
        return self


class Recipe(Schedule):
    """A schedule, with what only a whole network needs."""

    optimiser: Literal["sgd", "adamw"] = "sgd"  # SGD has Nesterov's momentum of 0.9
    learning_rate: PositiveFloat = 0.001 * 12 / 64
    weight_decay: NonNegativeFloat = 5e-4
    micro_batch: PositiveInt | None = None  # frames in memory at once; their gradients add up to the batch's
    window: tuple[Side, Side] | None = None  # train on parts of frames, of this width and height
    mosaic: bool = True
    mixup: bool = True
    colour_jitter: bool = True  # of pixels; cached maps have none
    weight_average: Annotated[float, Field(ge=0, lt=1)] = 0.9998  # its decay; 0 keeps the last weights
    compiled: bool = False  # with torch.compile, which takes minutes to start

    @model_validator(mode="after")
    def _check_parts(self) -> Self:
        if self.micro_batch and self.batch % self.micro_batch:
            raise ValueError(f"micro_batch ({self.micro_batch}) must divide batch ({self.batch})")
        if self.window and self.mosaic:
            raise ValueError("a mosaic in a window would show only the frames' corners. Turn one of them off")
        return self
