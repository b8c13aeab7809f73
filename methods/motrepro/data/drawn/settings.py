"""What a drawn video is drawn from."""

from typing import Annotated

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt

from motrepro.settings import Settings


class SceneSettings(Settings):
    seed: NonNegativeInt
    frames: Annotated[int, Field(ge=2)] = 120
    frame_rate: PositiveInt = 12
    width: Annotated[int, Field(ge=64)] = 384
    height: Annotated[int, Field(ge=64)] = 224
    walkers: Annotated[int, Field(ge=2)] = 14
    vehicles: NonNegativeInt = 1
    pillars: NonNegativeInt = 2
    camera_motion: NonNegativeFloat = 0  # the reach of the camera's pan, as a share of the width
