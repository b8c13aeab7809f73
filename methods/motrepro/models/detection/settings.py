"""The network's settings. Defaults are YOLOX-X's."""

from typing import Annotated, Literal

from pydantic import Field, PositiveFloat

from motrepro.models.settings import Side
from motrepro.settings import Settings

Width = Annotated[float, Field(ge=1 / 32, multiple_of=1 / 32)]


class NetworkSettings(Settings):
    # YOLOX's CSPDarknet, trained on pixels; or the study's frozen backbone, whose maps are computed once.
    backbone: Literal["darknet", "cached"] = "darknet"
    input_size: tuple[Side, Side] = (1440, 800)  # that frames are scaled to fit, for darknet
    pixels: Literal["bgr", "normalised"] = "bgr"  # YOLOX takes BGR from 0 to 255; ByteTrack, RGB by ImageNet's means
    colour: bool = False  # whether the neck reads the cached map of colour beside each of the backbone's
    depth: PositiveFloat = 1.33
    width: Width = 1.25
    bottom_up: bool = True  # whether the neck has its second, bottom-up path
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0  # the share of the backbone's channels, hidden in training
    head: Literal["yolox", "centernet"] = "yolox"

    @property
    def channels(self) -> int:
        """Of the neck at stride 8, and of the detection head."""
        return round(256 * self.width)
