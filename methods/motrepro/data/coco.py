"""Still images of people with COCO's JSON, as ByteTrack converts CrowdHuman, CityPersons and ETHZ."""

from dataclasses import replace
from pathlib import Path
from typing import NotRequired

import numpy as np
from pydantic import TypeAdapter
from typing_extensions import TypedDict  # pydantic refuses typing's before Python 3.12

from motrepro.data.benchmarks import IGNORE_REGION
from motrepro.data.boxes import PEDESTRIAN, Boxes
from motrepro.data.checks import checked_boxes
from motrepro.data.documents import parsed
from motrepro.data.table import Table
from motrepro.data.video import Video
from motrepro.errors import InputError
from motrepro.files import read_text


class _Image(TypedDict):
    id: int | str
    file_name: str


class _Annotation(TypedDict):
    image_id: int | str
    bbox: tuple[float, float, float, float]
    category_id: NotRequired[int | str]
    iscrowd: NotRequired[bool | None]
    ignore: NotRequired[bool | None]


class _Coco(TypedDict):
    images: list[_Image]
    annotations: list[_Annotation]


_COCO = TypeAdapter(_Coco)
_EXPECTED = "COCO's images, with id and file_name, and annotations, with image_id and bbox"


def read_coco(annotations: Path, images: Path) -> tuple[list[Path], Boxes]:
    """The images and their boxes: image k is frame k + 1, and each box is a person of its own.

    In ByteTrack's files for ETHZ and CityPersons, a file_name starts with the name of the images' folder.
    """
    coco = parsed(read_text(annotations), _COCO, annotations, _EXPECTED)
    frames = {str(image["id"]): frame for frame, image in enumerate(coco["images"], 1)}
    if len(frames) < len(coco["images"]):
        raise InputError(f"{annotations} gives two images the same id. Give each its own.")
    paths = [images / image["file_name"].removeprefix(f"{images.name}/") for image in coco["images"]]
    if missing := [path for path in paths if not path.is_file()]:
        raise InputError(
            f"{missing[0]} is missing ({len(missing)} of the {len(paths)} images in {annotations} are). "
            f"Unpack the images so that each file_name lies under {images}."
        )

    rows, categories = [], set()
    for number, box in enumerate(coco["annotations"], 1):
        is_person = not (box.get("iscrowd") or box.get("ignore"))
        rows.append((frames.get(str(box["image_id"]), 0), number if is_person else -1, *box["bbox"], is_person))
        if is_person and "category_id" in box:
            categories.add(box["category_id"])
    if len(categories) > 1:
        raise InputError(f"{annotations} has {len(categories)} categories, and all would count as people. Keep one.")
    table = Table(np.array(rows, dtype=float).reshape(-1, 7), str(annotations))
    table = replace(table, describe=lambda row: f"at .annotations[{row}]")
    table.refuse(table.values[:, 0] == 0, "no image has this image_id. Add the image, or remove the annotation.")
    return paths, checked_boxes(table, Video(annotations.stem), np.where(table.values[:, 6], PEDESTRIAN, IGNORE_REGION))
