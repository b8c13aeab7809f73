"""The model's settings."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from motrepro.settings import Settings

MapName = Literal["colour", "stride8", "stride16", "stride32"]
Side = Annotated[int, Field(gt=0, multiple_of=32)]


class BackboneSettings(Settings):
    name: str  # "tiny", which needs no download, or a pretrained model of timm's
    layers: tuple[str, str, str]  # the modules whose outputs have strides 8, 16 and 32
    input_size: tuple[Side, Side]  # width and height that frames are scaled to fit


class CropSettings(Settings):
    name: str = "resnet18.a1_in1k"  # as a backbone's
    size: tuple[Side, Side] = (64, 128)  # width and height that crops are scaled to


class Branch(Settings):
    """A grid of cells around the box centre, read from one map and reduced to patterns × channels numbers."""

    map: MapName
    grid: tuple[PositiveInt, PositiveInt]  # cells across and down
    cell: PositiveFloat  # a cell's side, in the backbone's pixels
    patterns: PositiveInt  # weighted sums over the grid
    channels: PositiveInt

    @model_validator(mode="after")
    def _check_patterns(self) -> Self:
        if self.patterns > self.grid[0] * self.grid[1]:
            raise ValueError("a branch cannot have more patterns than cells")
        return self


class HeadSettings(Settings):
    kind: Literal["paper", "separable"]  # both are read at the box centre
    width: Annotated[float, Field(ge=1 / 256)] = 1.25  # of the paper's head
    dimension: PositiveInt = 128  # of the paper's head
    branches: tuple[Branch, ...] = ()  # of the separable head

    @model_validator(mode="after")
    def _check_branches(self) -> Self:
        if self.kind == "separable" and not self.branches:
            raise ValueError("a separable head needs branches")
        return self
