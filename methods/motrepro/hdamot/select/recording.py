"""A user's frames: a folder of images, or a video file. Frames count from 1."""

import re
import shutil
from collections.abc import Collection, Iterator
from pathlib import Path

import av
from PIL import Image, ImageOps

from motrepro.errors import InputError

_IMAGE_ENDINGS = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp")


class ImageFolder:
    def __init__(self, folder: Path) -> None:
        folder = folder / "img1" if (folder / "img1").is_dir() else folder
        found = (path for path in folder.glob("[!.]*") if path.suffix.lower() in _IMAGE_ENDINGS)
        self._paths = sorted(found, key=_with_numbers_by_value)
        self.names = [path.name for path in self._paths]
        if not self._paths:
            raise InputError(f"{folder} holds no images. Give one video's folder of frames, or a video file.")

    def images(self, numbers: Collection[int]) -> Iterator[Image.Image]:
        """Upright, as an annotation tool shows them, and in order of number."""
        for path in (self._paths[number - 1] for number in sorted(numbers)):
            try:
                with Image.open(path) as image:
                    yield ImageOps.exif_transpose(image).convert("RGB")
            except OSError as error:
                raise InputError(f"{path} is damaged or cut short ({error}). Mend or remove it.") from None

    def write(self, numbers: list[int], stems: list[Path]) -> None:
        for number, stem, _ in zip(numbers, stems, self.images(numbers), strict=True):  # opening one checks it
            source = self._paths[number - 1]
            shutil.copyfile(source, stem.with_suffix(source.suffix.lower()))


class VideoFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.names = [path.name for _ in self._decoded()]  # a container's own count is often absent or wrong
        if len(self.names) < 2:
            raise InputError(f"{path} is not a video. Give a video file, or a folder of frames.")

    def images(self, numbers: Collection[int]) -> Iterator[Image.Image]:
        wanted = set(numbers)
        for number, frame in zip(range(1, max(wanted, default=0) + 1), self._decoded(), strict=False):
            if number in wanted:
                yield frame.to_image().rotate(frame.rotation, expand=True)

    def write(self, numbers: list[int], stems: list[Path]) -> None:
        for stem, image in zip(stems, self.images(numbers), strict=True):
            image.save(stem.with_suffix(".jpg"), quality=95)

    def _decoded(self) -> Iterator[av.VideoFrame]:
        try:
            with av.open(self._path.absolute()) as video:
                video.streams.video[0].thread_type = "AUTO"
                yield from video.decode(video=0)
        except (av.FFmpegError, IndexError):
            raise InputError(
                f"{self._path} is damaged, or is not a video. Give a video, or a folder of frames."
            ) from None


Recording = ImageFolder | VideoFile


def open_recording(path: Path) -> Recording:
    return ImageFolder(path) if path.is_dir() else VideoFile(path)


def _with_numbers_by_value(path: Path) -> list[str | int]:
    """So that frame2 comes before frame10."""
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"([0-9]+)", path.name))]
