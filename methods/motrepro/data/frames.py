"""Reading a frame's image."""

from pathlib import Path

from PIL import Image

from motrepro.errors import InputError


def open_frame(path: Path, fit: tuple[int, int] | None = None, mode: str = "RGB") -> tuple[Image.Image, float]:
    """The image, scaled to fit a width and a height if those are given; and the scale."""
    try:
        with Image.open(path) as image:
            scale = min(fit[0] / image.width, fit[1] / image.height) if fit else 1.0
            size = round(scale * image.width), round(scale * image.height)
            image.draft(mode, size)  # JPEG decodes straight to a fraction of its size
            return image.convert(mode).resize(size, Image.Resampling.BILINEAR), scale
    except OSError as error:
        raise InputError(f"{path} is damaged or cut short ({error}). Unpack the video again.") from None
