"""The trackers' Python interface: a whole video at once, or frame by frame."""

import numpy as np
from numpy.typing import ArrayLike

from motrepro.data.benchmarks import check_benchmark
from motrepro.data.boxes import Boxes
from motrepro.data.limits import MOST_BOXES_IN_A_FRAME
from motrepro.errors import InputError, unknown
from motrepro.tracking import engine, inputs
from motrepro.tracking.interpolation import interpolated
from motrepro.tracking.settings import TRACKERS, TrackerSettings
from motrepro.tracking.tracks import enlarged

FRAME, DETECTION = 0, 7  # columns of the output
_STILL_CAMERA, _NO_EMBEDDINGS = np.empty((0, 2, 3)), np.empty((0, 0), np.float32)
_FIRST_STEPS = np.zeros(MOST_BOXES_IN_A_FRAME, np.int64)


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
    numbers, boxes, order = inputs.video_detections(detections)
    if embeddings is not None:
        embeddings = inputs.embedding_rows(embeddings, len(boxes))[slice(None) if order is None else order]
    first, last = (int(numbers[0]), int(numbers[-1])) if len(boxes) else (1, 0)
    if first_frame is not None and len(boxes) and not 1 <= first_frame <= first:
        raise InputError(f"first_frame is {first_frame}, but must be from 1 to {first}, the first with a detection.")
    matrices = None if camera_motion is None else inputs.camera_matrices(camera_motion, last)
    frames = range(first if first_frame is None else first_frame, last + 1)
    online = Tracker(tracker, benchmark=benchmark, **settings)
    return online._whole_video(frames, numbers, boxes, embeddings, matrices, order)


class Tracker:
    """An online tracker for one video. `settings` are those of TrackerSettings.

    >>> tracker = Tracker("u2mot", buffer=60)
    >>> tracker.update([[10, 10, 20, 50, 0.9]])
    array([[ 1. , 10. , 10. , 20. , 50. ,  0.9,  0. ]])
    """

    def __init__(self, name: str = "bytetrack", *, benchmark: str | None = None, **settings: object) -> None:
        if name not in TRACKERS:
            raise unknown("tracker", name, TRACKERS)
        check_benchmark(benchmark)
        self.settings = TrackerSettings.parse({"name": name, **settings}, name)
        self._engine = engine.configure(self.settings, benchmark)
        self._needs_embeddings = self.settings.needs_embeddings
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
        vectors = None if embeddings is None else inputs.embedding_rows(embeddings, len(values))
        matrices = _STILL_CAMERA if camera_motion is None else inputs.camera_matrices([camera_motion], 1)  # type: ignore[arg-type]
        return self._advance(1, _FIRST_STEPS, values, vectors, matrices)[:, 1:]

    def run(
        self,
        detections: Boxes,
        frames: range,
        embeddings: np.ndarray | None = None,
        camera_motion: np.ndarray | None = None,
    ) -> np.ndarray:
        """`track` for boxes that are already checked. Without camera motion, `frames` may skip."""
        used = detections.in_frames(frames)
        shown, vectors = detections[used], None if embeddings is None else embeddings[used].astype(np.float32)
        values = np.column_stack([shown.xywh, shown.scores]).astype(float, order="C")
        return self._whole_video(frames, shown.frames, values, vectors, camera_motion, shown.source_rows)

    def _whole_video(
        self,
        frames: range,
        numbers: np.ndarray,
        detections: np.ndarray,
        embeddings: np.ndarray | None,
        camera_motion: np.ndarray | None,
        source_rows: np.ndarray | None,
    ) -> np.ndarray:
        steps = (numbers - frames.start).astype(np.int64, copy=False)
        steps = steps // frames.step if frames.step > 1 else steps
        matrices = (
            _STILL_CAMERA if camera_motion is None else np.ascontiguousarray(camera_motion[frames.start - 1 :], float)
        )
        rows = self._advance(len(frames), steps, detections, embeddings, matrices, source_rows)
        if source_rows is not None:
            rows[:, DETECTION] = np.append(source_rows, -1)[rows[:, DETECTION].astype(int)]
        rows = interpolated(rows) if self.settings.interpolate else rows
        if frames.step > 1:
            rows[:, FRAME] *= frames.step
        rows[:, FRAME] += frames.start
        return rows

    def _advance(
        self,
        count: int,
        steps: np.ndarray,
        detections: np.ndarray,
        embeddings: np.ndarray | None,
        matrices: np.ndarray,
        source_rows: np.ndarray | None = None,
    ) -> np.ndarray:
        """The arrays must be contiguous and of the engine's types, as nothing checks that."""
        given = (count, steps, detections, self._fitting(embeddings, len(detections)), matrices)
        rows, progress = np.empty((len(detections) + len(self._tracks.records), 8)), np.zeros(3, np.int64)
        run = engine.compiled_run(self.settings.name)
        while most := run(self._engine, self._tracks, *given, rows, progress):
            if most < 0:
                row = -1 - most if source_rows is None else source_rows[-1 - most]
                raise InputError(f"embeddings, row {row}: an embedding must be finite and not all zero.")
            if most > len(self._tracks.records):
                self._tracks = enlarged(self._tracks, 2 * most)
            else:
                rows = np.resize(rows, (2 * len(rows) + most, 8))
        return rows[: progress[engine.ROWS_WRITTEN]]

    def _fitting(self, embeddings: np.ndarray | None, count: int) -> np.ndarray:
        """Embeddings of the dimension that the tracks hold, which the first track settles."""
        held, settings = self._tracks.smoothed.shape[1], self.settings
        if embeddings is None and held == 0 and not self._needs_embeddings:
            return _NO_EMBEDDINGS
        if count == 0:
            return np.empty((0, held), np.float32)
        if embeddings is None:
            if self._needs_embeddings:
                raise InputError(
                    f"{settings.name}{' with utl' * settings.utl} needs embeddings, one for each detection."
                )
            embeddings = _NO_EMBEDDINGS
        elif not settings.takes_embeddings:
            raise InputError(
                "bytetrack uses no embeddings. Leave them out, set utl or appearance, or choose another tracker."
            )
        if embeddings.shape[1] != held:
            if self._tracks.totals[0]["started"]:
                raise InputError(f"embeddings have {embeddings.shape[1]} dimensions, but {held} in earlier frames.")
            self._tracks = engine.no_tracks(settings, embeddings.shape[1])._replace(totals=self._tracks.totals)
        return np.ascontiguousarray(embeddings)
