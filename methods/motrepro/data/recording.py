"""A user's frames: a folder of images, or a video file. Frames count from 1."""

import shutil
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import av
from PIL import Image, ImageOps

from motrepro.data.images import images_by_name
from motrepro.data.video import Video
from motrepro.errors import InputError
from motrepro.progress import progress


class ImageFolder:
    def __init__(self, paths: list[Path]) -> None:
        self._paths, self.names = paths, [path.name for path in paths]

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
    if not path.is_dir():
        return VideoFile(path)
    folder = path / "img1" if (path / "img1").is_dir() else path
    if not (paths := images_by_name(folder)):
        raise InputError(f"{folder} holds no images. Give one video's folder of frames, or a video file.")
    return ImageFolder(paths)


def recording_of(video: Video) -> Recording:
    return VideoFile(video.folder) if video.folder.is_file() else ImageFolder(video.frame_paths())


def fitted_frames(
    recording: Recording, numbers: Sequence[int], fit: tuple[int, int], what: str
) -> Iterator[tuple[Image.Image, float]]:
    """Each image, scaled to fit a width and a height; and the scale."""
    size = next(recording.images([1])).size
    for number, image in zip(progress(numbers, what), recording.images(numbers), strict=True):
        if image.size != size:
            raise InputError(f"frame {number} ({recording.names[number - 1]}) differs in size from frame 1.")
        fitted = ImageOps.contain(image, fit, Image.Resampling.BILINEAR)
        yield fitted, fitted.width / image.width
