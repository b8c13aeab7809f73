"""The trackers' Python interface: a whole video at once, or frame by frame."""

import numpy as np
from numpy.typing import ArrayLike

from motrepro.compiled import compiled
from motrepro.data.boxes import Boxes
from motrepro.data.mot import checked_detections
from motrepro.data.table import Table, array_table
from motrepro.data.video import BENCHMARKS, Video
from motrepro.errors import InputError, unknown
from motrepro.tracking import byte, kalman
from motrepro.tracking import tracks as pool
from motrepro.tracking.settings import TRACKERS, TrackerSettings

_BOX_COLUMNS = ("x", "y", "w", "h", "score")
_LARGEST = np.finfo(np.float64).max


def track(
    detections: ArrayLike,
    tracker: str = "bytetrack",
    embeddings: ArrayLike | None = None,
    *,
    first_frame: int | None = None,
    benchmark: str | None = None,
    **settings: object,
) -> np.ndarray:
    """Track one video: rows of frame, x, y, w, h, score in; rows of frame, id, x, y, w, h, score out.

    `embeddings` has a row for each detection. The video starts at `first_frame`, by default the first with a detection.
    `settings` are those of TrackerSettings.

    >>> track([[1, 10, 10, 20, 50, 0.9], [2, 12, 10, 20, 50, 0.9]])[:, :2]
    array([[1., 1.],
           [2., 1.]])
    """
    values = array_table(detections, "detections", ("frame", *_BOX_COLUMNS)).values
    if values.shape[1] != 6:
        raise InputError(
            f"detections: expected the 6 columns frame, x, y, w, h, score; found {values.shape[1]}. "
            "From a det.txt, take the columns [0, 2, 3, 4, 5, 6]."
        )
    boxes = checked_detections(Table(np.insert(values, 1, -1, axis=1), "detections"), Video("VIDEO"))
    if embeddings is not None:
        embeddings = unit_embeddings(embeddings, len(boxes), "embeddings")[boxes.source_rows]
    first, last = (int(boxes.frames[0]), int(boxes.frames[-1])) if len(boxes) else (1, 0)
    if first_frame is not None and len(boxes) and first_frame > first:
        raise InputError(f"first_frame is {first_frame}, but there are detections from frame {first}.")
    frames = range(first if first_frame is None else first_frame, last + 1)
    return Tracker(tracker, benchmark=benchmark, **settings).run(boxes, frames, embeddings)


class Tracker:
    """An online tracker for one video. `settings` are those of TrackerSettings.

    >>> tracker = Tracker("u2mot", buffer=60)
    >>> tracker.update([[10, 10, 20, 50, 0.9]])
    array([[ 1. , 10. , 10. , 20. , 50. ,  0.9]])
    """

    def __init__(self, name: str = "bytetrack", *, benchmark: str | None = None, **settings: object) -> None:
        if name not in TRACKERS:
            raise unknown("tracker", name, TRACKERS)
        if benchmark is not None and benchmark not in BENCHMARKS:
            raise unknown("benchmark", benchmark, BENCHMARKS)
        self.settings = TrackerSettings.parse({"name": name, **settings}, name)
        self._rules = _rules(self.settings, benchmark)
        self.reset()

    def reset(self) -> None:
        """Forget every track, to start another video."""
        self._tracks = pool.no_tracks(0, 0)

    def update(self, detections: ArrayLike, embeddings: ArrayLike | None = None) -> np.ndarray:
        """Advance one frame: rows of x, y, w, h, score in; rows of id, x, y, w, h, score out.

        Call it for every frame, also for one with no detections.
        """
        values = array_table(detections, "detections", _BOX_COLUMNS).values
        if values.shape[1] != len(_BOX_COLUMNS):
            raise InputError(f"detections: expected the 5 columns x, y, w, h, score; found {values.shape[1]}.")
        values = np.ascontiguousarray(values)
        if (row := _first_invalid(values)) >= 0:
            raise InputError(
                f"detections, row {row} ({values[row].tolist()}): expected finite values, "
                "no negative width or height, and a score within 0-1."
            )
        unit = None if embeddings is None else unit_embeddings(embeddings, len(values), "embeddings")
        return self._advance(np.zeros(len(values), np.int64), 1, values, unit)[:, 1:]

    def run(self, detections: Boxes, frames: range, embeddings: np.ndarray | None = None) -> np.ndarray:
        """Track the detections in `frames`, which may skip. `embeddings` has a unit row for each detection."""
        used = np.flatnonzero(detections.in_frames(frames) & (detections.scores > self._lowest_used_score()))
        rows = self._advance(
            (detections.frames[used] - frames.start) // frames.step,
            len(frames),
            np.column_stack([detections.xywh[used], detections.scores[used]]),
            None if embeddings is None else embeddings[used].astype(np.float32, copy=False),
        )
        rows[:, 0] = frames.start + rows[:, 0] * frames.step
        return rows

    def _lowest_used_score(self) -> float:
        return min(self.settings.low_score, np.nextafter(self.settings.high_score, -1))

    def _advance(
        self, steps: np.ndarray, count: int, detections: np.ndarray, embeddings: np.ndarray | None
    ) -> np.ndarray:
        """Advance `count` frames. `steps` gives each detection's frame among them, from 0."""
        embeddings = self._fitting(embeddings, len(detections))
        rows, progress = np.empty((len(detections), 7)), np.zeros(3, np.int64)
        while needed := _run(self._rules, self._tracks, steps, count, detections, embeddings, rows, progress):
            self._tracks = pool.enlarged(self._tracks, 2 * needed)
        return rows[: progress[2]]

    def _fitting(self, embeddings: np.ndarray | None, count: int) -> np.ndarray:
        """Embeddings of the dimension that the tracks hold, which the first track settles."""
        held = self._tracks.smoothed.shape[1]
        if count == 0:
            return np.empty((0, held), np.float32)
        if embeddings is None:
            if self.settings.utl:
                raise InputError("utl needs embeddings. Give some, or leave utl off.")
            embeddings = np.empty((count, 0), np.float32)
        elif self.settings.name == "bytetrack":
            raise InputError("bytetrack uses no embeddings. Leave them out, or choose the tracker u2mot.")
        if embeddings.shape[1] != held:
            if self._tracks.totals[0]["started"]:
                raise InputError(
                    f"embeddings have {embeddings.shape[1]} dimensions here, but {held} in earlier frames."
                )
            fresh = pool.no_tracks(embeddings.shape[1], self.settings.memory if self.settings.utl else 0)
            self._tracks = fresh._replace(totals=self._tracks.totals)
        return embeddings


def unit_embeddings(embeddings: ArrayLike, count: int, source: str) -> np.ndarray:
    try:
        vectors = np.ascontiguousarray(embeddings, dtype=np.float32)
    except (TypeError, ValueError):
        raise InputError(f"{source}: expected an array of numbers, with one row for each detection.") from None
    if count == 0 and vectors.size == 0:
        return np.empty((0, 0), np.float32)
    if vectors.ndim != 2 or len(vectors) != count:
        raise InputError(f"{source}: expected one row for each of the {count} detections; found shape {vectors.shape}.")
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    if not (usable := np.isfinite(lengths) & (lengths > 0)).all():
        raise InputError(f"{source}, row {usable.argmin()}: an embedding must be finite and not all zero.")
    return vectors / lengths[:, None]


def _rules(settings: TrackerSettings, benchmark: str | None) -> byte.Rules:
    is_bytetrack, crowded = settings.name == "bytetrack", benchmark == "MOT20"
    usual = {"match_limit": 0.9 if is_bytetrack else 0.7 if crowded else 0.8, "fuse_score": not crowded}
    values = usual | settings.model_dump(exclude={"name", "memory"}, exclude_none=True)
    values |= {"by_aspect": is_bytetrack, "output_unconfirmed": not is_bytetrack}
    # An int in a float's place would compile everything again.
    return byte.Rules(**{name: kind(values[name]) for name, kind in byte.Rules.__annotations__.items()})


@compiled
def _first_invalid(detections: np.ndarray) -> int:
    for row in range(len(detections)):
        x, y, width, height, score = detections[row]
        if not (abs(x) + abs(y) + width + height <= _LARGEST and width >= 0 and height >= 0 and 0 <= score <= 1):
            return row
    return -1


@compiled
def _run(
    rules: byte.Rules,
    tracks: pool.Tracks,
    steps: np.ndarray,
    count: int,
    detections: np.ndarray,
    embeddings: np.ndarray,
    rows: np.ndarray,
    progress: np.ndarray,
) -> int:
    """Fill `rows`, from `progress`: frames done, detections read, rows written. Returns 0, or the capacity it lacks."""
    while progress[0] < count:
        step, start = progress[0], progress[1]
        stop = start
        while stop < len(steps) and steps[stop] == step:
            stop += 1
        if stop == start and pool.live(tracks) == 0:  # skip the gap, however long
            progress[0] = steps[start] if start < len(steps) else count
            tracks.totals[0]["frames"] += progress[0] - step
            continue
        if pool.live(tracks) + stop - start > len(tracks.records):
            return pool.live(tracks) + stop - start
        byte.step(rules, tracks, detections[start:stop], embeddings[start:stop])
        for track in range(pool.live(tracks)):
            record, box = tracks.records[track], kalman.estimated_box(tracks.filters[track], rules.by_aspect)
            if byte.is_output(rules, record["state"], box):
                for column, value in enumerate((float(step), float(record["id"]), *box, record["score"])):
                    rows[progress[2], column] = value
                progress[2] += 1
        progress[0], progress[1] = step + 1, stop
    return 0
