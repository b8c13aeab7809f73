"""Write a drawn video in MOT17's layout, with the detections that an imperfect detector would give."""

from pathlib import Path
from typing import Any

import numpy as np

from motrepro.data.boxes import centres
from motrepro.data.drawn.painter import paint
from motrepro.data.drawn.scene import WALKER_ASPECT, compose
from motrepro.data.drawn.settings import SceneSettings
from motrepro.data.mot import CLASSES

_CLASS_OF = {"walker": CLASSES["pedestrian"], "vehicle": CLASSES["car"], "pillar": CLASSES["occluder_full"]}
_FALSE_ALARMS_A_FRAME = 0.4


def draw_video(settings: SceneSettings, folder: Path) -> None:
    scene_rng, paint_rng, detector_rng = np.random.default_rng(settings.seed).spawn(3)
    scene = compose(settings, scene_rng)
    classes = np.array([_CLASS_OF[actor.kind] for actor in scene.actors])
    size = (settings.width, settings.height)
    for part in ("img1", "gt", "det"):
        (folder / part).mkdir(parents=True)

    truth: list[list[Any]] = []
    detections = []
    for index, (image, visibility) in enumerate(paint(scene, settings, paint_rng)):
        frame = index + 1
        image.save(folder / "img1" / f"{frame:06d}.jpg", quality=85)
        boxes = np.array([actor.xywh[index] for actor in scene.actors]) - [*scene.camera[index], 0, 0]
        present = ((centres(boxes) >= 0) & (centres(boxes) < size)).all(axis=1)
        is_walker = classes == CLASSES["pedestrian"]
        # As in MOT17, a hidden walker keeps a box.
        truth += [[frame, i + 1, *boxes[i], is_walker[i], classes[i], visibility[i]] for i in np.flatnonzero(present)]
        found = _detect(boxes[present & is_walker], visibility[present & is_walker], size, detector_rng)
        detections += [[frame, -1, *row] for row in found]

    np.savetxt(folder / "gt" / "gt.txt", np.reshape(truth, (-1, 9)), "%d,%d,%.1f,%.1f,%.1f,%.1f,%d,%d,%.2f")
    np.savetxt(folder / "det" / "det.txt", np.reshape(detections, (-1, 7)), "%d,%d,%.1f,%.1f,%.1f,%.1f,%.3f")
    (folder / "seqinfo.ini").write_text(
        f"[Sequence]\nimDir=img1\nframeRate={settings.frame_rate}\nseqLength={settings.frames}\n"
        f"imWidth={settings.width}\nimHeight={settings.height}\nimExt=.jpg\n"
    )


def _detect(boxes: np.ndarray, visibility: np.ndarray, size: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    """Rows of x, y, w, h, score. The more of a walker is hidden, the looser its box and the lower its score."""
    looseness = (0.03 + 0.05 * (1 - visibility))[:, None]
    noisy = boxes + looseness * np.tile(boxes[:, 2:], 2) * rng.normal(size=boxes.shape)
    scores = np.clip(0.4 + 0.6 * visibility + rng.normal(0, 0.06, len(boxes)), 0.01, 0.99)
    seen = rng.random(len(boxes)) < np.clip(3 * (visibility - 0.15), 0, 0.97)

    count = rng.poisson(_FALSE_ALARMS_A_FRAME)
    heights = size[1] * rng.uniform(0.15, 0.35, count)
    corners = rng.uniform(0, 0.8, (count, 2)) * size
    false_alarms = np.column_stack([corners, WALKER_ASPECT * heights, heights, rng.uniform(0.1, 0.72, count)])
    return np.concatenate([np.column_stack([noisy, scores])[seen], false_alarms])
