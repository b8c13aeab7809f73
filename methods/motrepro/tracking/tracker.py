"""The trackers' Python interface: a whole video at once, or frame by frame."""

import numpy as np
from numpy.typing import ArrayLike

from motrepro.data.boxes import Boxes
from motrepro.data.video import BENCHMARKS
from motrepro.errors import InputError, unknown
from motrepro.tracking import engine, inputs
from motrepro.tracking.interpolation import interpolated
from motrepro.tracking.settings import TRACKERS, TrackerSettings
from motrepro.tracking.tracks import enlarged

FRAME, DETECTION = 0, 7  # columns of the output
_STILL_CAMERA = np.empty((0, 2, 3))


def track(
    detections: ArrayLike,
    tracker: str = "bytetrack",
    embeddings: ArrayLike | None = None,
    *,
    camera_motion: ArrayLike | None = None,
    first_frame: int | None = None,
    benchmark: str | None = None,
    **settings: object,
) -> np.ndarray:
    """Track one video: rows of frame, x, y, w, h, score in; rows of frame, id, x, y, w, h, score, detection out.

    The last column is the input row that the box follows, or -1. `embeddings` has a row for each detection, and
    `camera_motion[k]` is the 2×3 matrix that carries frame k to frame k + 1. The video starts at `first_frame`, by
    default the first with a detection. `settings` are those of TrackerSettings.

    >>> track([[1, 10, 10, 20, 50, 0.9], [2, 12, 10, 20, 50, 0.9]])[:, :2]
    array([[1., 1.],
           [2., 1.]])
    """
    boxes = inputs.video_detections(detections)
    if embeddings is not None:
        embeddings = inputs.unit_embeddings(embeddings, len(boxes), "embeddings")[boxes.source_rows]
    first, last = (int(boxes.frames[0]), int(boxes.frames[-1])) if len(boxes) else (1, 0)
    if first_frame is not None and len(boxes) and not 1 <= first_frame <= first:
        raise InputError(f"first_frame is {first_frame}, but must be from 1 to {first}, the first with a detection.")
    matrices = None if camera_motion is None else inputs.camera_matrices(camera_motion, last)
    frames = range(first if first_frame is None else first_frame, last + 1)
    return Tracker(tracker, benchmark=benchmark, **settings).run(boxes, frames, embeddings, matrices)


class Tracker:
    """An online tracker for one video. `settings` are those of TrackerSettings.

    >>> tracker = Tracker("u2mot", buffer=60)
    >>> tracker.update([[10, 10, 20, 50, 0.9]])
    array([[ 1. , 10. , 10. , 20. , 50. ,  0.9,  0. ]])
    """

    def __init__(self, name: str = "bytetrack", *, benchmark: str | None = None, **settings: object) -> None:
        if name not in TRACKERS:
            raise unknown("tracker", name, TRACKERS)
        if benchmark is not None and benchmark not in BENCHMARKS:
            raise unknown("benchmark", benchmark, BENCHMARKS)
        self.settings = TrackerSettings.parse({"name": name, **settings}, name)
        self._engine = engine.configure(self.settings, benchmark)
        self.reset()

    def reset(self) -> None:
        """Forget every track, to start another video."""
        self._tracks = engine.no_tracks(self.settings, 0)

    def update(
        self, detections: ArrayLike, embeddings: ArrayLike | None = None, camera_motion: ArrayLike | None = None
    ) -> np.ndarray:
        """Advance one frame: rows of x, y, w, h, score in; rows of id, x, y, w, h, score, detection out.

        Call it for every frame, also for one with no detections. `camera_motion` carries the last frame to this one.
        """
        if self.settings.interpolate:
            raise InputError("interpolate needs the whole video. Use motrepro.track, or leave it off.")
        values = inputs.frame_detections(detections)
        unit = None if embeddings is None else inputs.unit_embeddings(embeddings, len(values), "embeddings")
        matrices = _STILL_CAMERA if camera_motion is None else inputs.camera_matrices([camera_motion], 1)  # type: ignore[arg-type]
        return self._advance(1, np.zeros(len(values), np.int64), values, unit, matrices)[:, 1:]

    def run(
        self,
        detections: Boxes,
        frames: range,
        embeddings: np.ndarray | None = None,
        camera_motion: np.ndarray | None = None,
    ) -> np.ndarray:
        """`track` for inputs that are already checked. Without camera motion, `frames` may skip."""
        used = np.flatnonzero(detections.in_frames(frames) & (detections.scores > self._engine.lowest_score))
        rows = self._advance(
            len(frames),
            (detections.frames[used] - frames.start) // frames.step,
            np.column_stack([detections.xywh[used], detections.scores[used]]),
            None if embeddings is None else embeddings[used],
            _STILL_CAMERA if camera_motion is None else camera_motion[frames.start - 1 :],
        )
        rows[:, DETECTION] = np.append(detections.source_rows[used], -1)[rows[:, DETECTION].astype(int)]
        rows = interpolated(rows) if self.settings.interpolate else rows
        rows[:, FRAME] = frames.start + rows[:, FRAME] * frames.step
        return rows

    def _advance(
        self, count: int, steps: np.ndarray, detections: np.ndarray, embeddings: np.ndarray | None, matrices: np.ndarray
    ) -> np.ndarray:
        given = (count, steps, detections, self._fitting(embeddings, len(detections)), matrices)
        rows, progress = np.empty((len(detections) + len(self._tracks.records), 8)), np.zeros(3, np.int64)
        while most := engine.run(self._engine, self._tracks, *given, rows, progress):
            if most > len(self._tracks.records):
                self._tracks = enlarged(self._tracks, 2 * most)
            else:
                rows = np.resize(rows, (2 * len(rows) + most, 8))
        return rows[: progress[engine.ROWS_WRITTEN]]

    def _fitting(self, embeddings: np.ndarray | None, count: int) -> np.ndarray:
        """Embeddings of the dimension that the tracks hold, which the first track settles."""
        held, settings = self._tracks.smoothed.shape[1], self.settings
        if count == 0:
            return np.empty((0, held), np.float32)
        if embeddings is None:
            if settings.needs_embeddings:
                raise InputError(
                    f"{settings.name}{' with utl' * settings.utl} needs embeddings, one for each detection."
                )
            embeddings = np.empty((count, 0), np.float32)
        elif not settings.takes_embeddings:
            raise InputError(
                "bytetrack uses no embeddings. Leave them out, set utl or appearance, or choose another tracker."
            )
        if embeddings.shape[1] != held:
            if self._tracks.totals[0]["started"]:
                raise InputError(f"embeddings have {embeddings.shape[1]} dimensions, but {held} in earlier frames.")
            self._tracks = engine.no_tracks(settings, embeddings.shape[1])._replace(totals=self._tracks.totals)
        return embeddings
