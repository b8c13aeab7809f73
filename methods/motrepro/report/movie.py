"""Tracks drawn on their video, as an MP4."""

from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from motrepro.data.benchmarks import CLASS_NAMES, MULTI_CLASS
from motrepro.data.boxes import Boxes
from motrepro.data.video import Video
from motrepro.files import replacing
from motrepro.progress import progress
from motrepro.report.drawing import tracks_on_frame

_USUAL_FRAME_RATE = 30


def write_movie(path: Path, video: Video, tracks: Boxes, frames: range) -> None:
    paths = replace(video, length=frames.stop - 1).frame_paths()
    with replacing(path) as partial, av.open(str(partial), "w", format="mp4") as movie:
        rate = Fraction(video.frame_rate or _USUAL_FRAME_RATE).limit_denominator(1001)
        stream = movie.add_stream("h264", rate, options={"preset": "veryfast"})
        for frame in progress(frames, f"{path.name}, frame"):
            shown = tracks[tracks.frames == frame]
            names = [CLASS_NAMES[number] for number in shown.classes] if video.benchmark in MULTI_CLASS else None
            image = tracks_on_frame(paths[frame - 1], np.column_stack([shown.frames, shown.ids, shown.xywh]), names)
            if frame == frames.start:
                stream.width, stream.height = (side - side % 2 for side in image.size)  # H.264 needs even sides
            movie.mux(stream.encode(av.VideoFrame.from_image(image)))
        movie.mux(stream.encode())
