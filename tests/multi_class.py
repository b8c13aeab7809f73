"""Small files in BDD100K's and KITTI's formats."""

import json

from PIL import Image

BOX = (100, 100, 160, 150)


def label(identity=1, category="car", box=BOX, **more):
    return {
        "id": identity,
        "category": category,
        "box2d": dict(zip(("x1", "y1", "x2", "y2"), box, strict=True)),
        **more,
    }


def bdd_frames(*labels, video="v", first=0):
    """From each frame's labels."""
    return [{"videoName": video, "frameIndex": index, "labels": own} for index, own in enumerate(labels, first)]


def write_json(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))
    return path


def kitti_row(frame=0, identity=1, kind="Car", box=BOX, truncated=0, occluded=0, score=""):
    return f"{frame} {identity} {kind} {truncated} {occluded} -1.5 {' '.join(map(str, box))} 1 1 1 2 2 2 0.1 {score}\n"


def write_lines(path, *lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(lines))
    return path


def write_images(folder, names):
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        Image.new("RGB", (320, 180), "grey").save(folder / name)
    return folder
