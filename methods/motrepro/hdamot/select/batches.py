"""The folder that `select` writes its batches to, and finds their labels in.

A batch's images are named 000001 and so on. An annotation tool numbers its export either by an image's name or by its
place, and with these names the two agree.
"""

import hashlib
import tempfile
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, ValidationError

from motrepro.data.boxes import Boxes
from motrepro.data.checks import check_in_pixels, checked_boxes
from motrepro.data.mot import COLUMNS, read_columns
from motrepro.data.recording import Recording
from motrepro.data.table import array_table
from motrepro.data.video import Video
from motrepro.errors import InputError
from motrepro.files import read_text

_LABELS = Path("gt") / "gt.txt"


@dataclass(frozen=True)
class Labelled:
    frames: np.ndarray  # sorted, with those that hold no object
    boxes: Boxes  # of any class. A score of 0 marks one to ignore


class Batches:
    def __init__(self, folder: Path, recording: Recording) -> None:
        self._folder, self._recording = folder, recording
        first = next(recording.images([1])).tobytes()
        self._source = hashlib.sha256(str(len(recording.names)).encode() + first).hexdigest()[:16]
        self._frames = {path.parent: self._frames_of(path) for path in sorted(folder.glob("batch-*/batch.json"))}

    def labelled(self, own_labels: Path | None) -> Labelled:
        """Those of every earlier batch, and of a file in the recording's own frame numbers."""
        exported = {batch: numbers for batch, numbers in self._frames.items() if (batch / _LABELS).exists()}
        parts = [_renumbered(_read(batch / _LABELS, batch.name, len(own)), own) for batch, own in exported.items()]
        given = np.empty(0, int)
        if own_labels and not any(own_labels.samefile(batch / _LABELS) for batch in exported):
            parts.append(_read(own_labels, "the recording", len(self._recording.names)))
            given = np.unique(parts[-1].frames)
            parts[:-1] = [part[~np.isin(part.frames, given)] for part in parts[:-1]]
        for batch, numbers in self._frames.items():
            counts_from_one = given.max(initial=0) <= len(numbers) and not np.isin(given, numbers).all()
            if batch not in exported and (counts_from_one or not np.isin(numbers, given).any()):
                raise InputError(
                    f"{batch} has no labels yet. Export them as MOT 1.1 and unpack that into it, to give "
                    f"{batch / _LABELS}; or pass --labels with the recording's own frame numbers; or delete the batch."
                )
        return Labelled(np.unique(np.concatenate([given, *self._frames.values()])), _joined(parts))

    def write(self, numbers: list[int], sampler: str) -> Path:
        """The next batch's folder, which appears whole or not at all."""
        number = len(self._frames) + 1
        while (batch := self._folder / f"batch-{number}").exists():
            number += 1
        self._folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self._folder, prefix=".") as hidden:
            (images := Path(hidden) / "batch" / "img1").mkdir(parents=True)
            self._recording.write(numbers, [images / f"{place:06d}" for place in range(1, len(numbers) + 1)])
            listed = "".join(f"{number}\t{self._recording.names[number - 1]}\n" for number in numbers)
            images.with_name("frames.txt").write_text(listed, encoding="utf-8", errors="surrogateescape")
            record = _Record(source=self._source, sampler=sampler, frames=numbers)
            images.with_name("batch.json").write_text(record.model_dump_json())
            images.parent.rename(batch)
        return batch

    def _frames_of(self, path: Path) -> np.ndarray:
        try:
            record = _Record.model_validate_json(read_text(path))
        except ValidationError:
            raise InputError(f"{path} is damaged, or is not of format 1. Restore it.") from None
        if record.source != self._source:
            raise InputError(f"{path.parent} was picked from other frames. Choose another folder for --out.")
        return np.array(record.frames)


class _Record(BaseModel):
    format: Literal[1] = 1
    source: str  # a digest of the recording's length and first frame
    sampler: str
    frames: list[int]


def _read(path: Path, name: str, length: int) -> Boxes:
    boxes = checked_boxes(read_columns(path), Video(name, length=length))
    check_in_pixels(boxes, path)
    return boxes


def _renumbered(boxes: Boxes, numbers: np.ndarray) -> Boxes:
    return replace(boxes, frames=numbers[boxes.frames - 1])


def _joined(parts: list[Boxes]) -> Boxes:
    """Ids hold only within a file, and a negative one stands for an object of its own."""
    parts = parts or [checked_boxes(array_table([], "labels", COLUMNS), Video("none"))]
    boxes = Boxes(*(np.concatenate([getattr(part, one.name) for part in parts]) for one in fields(Boxes)))
    files = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    own = np.where(boxes.ids < 0, -1 - np.arange(len(boxes)), boxes.ids)
    ids = np.unique(np.column_stack([files, own]), axis=0, return_inverse=True)[1]
    return replace(boxes, ids=ids)[np.argsort(boxes.frames, kind="stable")]
