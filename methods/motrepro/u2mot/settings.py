"""U2MOT's settings. Defaults are the paper's, but for the optimiser's."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from motrepro.settings import Settings, Share

Choice = Literal["uncertain", "random"]


class LabellingSettings(Settings):
    utl: bool = True  # verify each link by its uncertainty, and rectify the uncertain
    metric: Literal["delta", "energy"] = "delta"  # the uncertainty
    least_similarity: Share = 0.3  # links up to it are dropped
    m1: Annotated[float, Field(gt=0, le=1)] = 0.5
    m2: Share = 0.05
    beta: Share = 0.1  # a rectified link needs an IoU above it
    memory: PositiveInt = 5  # K: embeddings that rectification averages

    def in_effect(self) -> Self:
        """With the values that have no effect reset, so that they do not tell two runs apart."""
        return self if self.utl else type(self)(utl=False, least_similarity=self.least_similarity)


class AugmentationSettings(Settings):
    rotation: Annotated[float, Field(ge=0, le=45)] = 10  # degrees either way
    shear: Annotated[float, Field(ge=0, le=20)] = 2  # degrees either way
    scale: tuple[PositiveFloat, PositiveFloat] = (0.1, 2)
    shift: Share = 0.1  # of the image, either way
    flip: bool = True


class LossSettings(Settings):
    temperature: PositiveFloat = 0.07
    negatives: PositiveInt = 4096
    query_negatives: bool = True  # whether an image's other queries count among them
    queue: PositiveInt = 65536  # keys that a query can draw negatives from
    momentum: Share = 0.999  # of the key encoder


class TrainingSettings(Settings):
    identities: Literal["pseudo", "true"] = "pseudo"
    long_term: bool = True  # LTD: pair frames ever further apart, and not only neighbours
    longest_gap: PositiveInt = 100  # frames
    augmenter: Literal["perturbation", "tga", "fd_gan"] = "tga"  # what makes the third view
    tga_source: Choice = "uncertain"
    tga_target: Choice = "uncertain"
    epochs: PositiveInt = 30
    final_epochs: NonNegativeInt = 5  # at the lowest rate, without the random affine map
    steps_per_epoch: PositiveInt | None = None  # None takes every frame once
    batch: PositiveInt = 12  # frames
    learning_rate: PositiveFloat = 1e-3  # AdamW's peak
    weight_decay: NonNegativeFloat = 0
    augmentation: AugmentationSettings = AugmentationSettings()
    loss: LossSettings = LossSettings()

    @model_validator(mode="after")
    def _check_epochs(self) -> Self:
        if self.final_epochs >= self.epochs:
            raise ValueError(f"final_epochs ({self.final_epochs}) must be fewer than epochs ({self.epochs})")
        return self
