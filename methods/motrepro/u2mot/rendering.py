"""Take a sample's views from pixels, for FD-GAN and for timing without a cache."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from PIL import Image

from motrepro.models.pixels import Pixels
from motrepro.u2mot.samples import Labelled, Sample
from motrepro.u2mot.tracklets import Tracklets


@dataclass(frozen=True)
class Renderer:
    pixels: Pixels
    repaint: Callable[[Image.Image, int, int, Tracklets], None] | None = None  # changes the third view's frame

    def third_view(self, sample: Sample, tracklets: Tracklets) -> Sample:
        """Its warp is still applied to the maps, as in every other row."""
        return replace(sample, augmented=self._seen(sample.augmented, self._third_frame(sample, tracklets), False))

    def every_view(self, sample: Sample, tracklets: Tracklets) -> Sample:
        return replace(
            sample,
            query=self._seen(sample.query, self.pixels.frame(sample.video, sample.frame), True),
            past=self._seen(sample.past, self.pixels.frame(sample.video, sample.past_frame), True),
            augmented=self._seen(sample.augmented, self._third_frame(sample, tracklets), True),
        )

    def _third_frame(self, sample: Sample, tracklets: Tracklets) -> Image.Image:
        image = self.pixels.frame(sample.video, sample.frame)
        if self.repaint:
            self.repaint(image, sample.video, sample.frame, tracklets)
        return image

    def _seen(self, labelled: Labelled, image: Image.Image, warp_pixels: bool) -> Labelled:
        return labelled._replace(view=self.pixels.seen(labelled.view, image, warp_pixels))
