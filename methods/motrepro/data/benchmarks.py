"""One vocabulary of classes for all benchmarks, and what each benchmark makes of them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from motrepro.data.boxes import PEDESTRIAN, SET_ASIDE, Boxes
from motrepro.errors import unknown

CLASSES = {
    "other": 0,  # neither scored nor a distractor
    # MOTChallenge's, with its numbers
    "pedestrian": PEDESTRIAN,
    "person_on_vehicle": 2,
    "car": 3,
    "bicycle": 4,
    "motorbike": 5,
    "non_mot_vehicle": 6,
    "static_person": 7,
    "distractor": 8,
    "occluder": 9,
    "occluder_on_ground": 10,
    "occluder_full": 11,
    "reflection": 12,
    "crowd": 13,
    # BDD100K's
    "motorcycle": 5,
    "rider": 14,
    "truck": 15,
    "bus": 16,
    "train": 17,
    # KITTI's
    "van": 18,
    "person_sitting": 19,
    "cyclist": 20,
    "tram": 21,
    # VisDrone's
    "people": 22,  # who neither stand nor walk
    "tricycle": 23,
    "awning_tricycle": 24,
    "ignore_region": 25,
}
CLASS_NAMES = {number: name for name, number in CLASSES.items()}
IGNORE_REGION = CLASSES["ignore_region"]


@dataclass(frozen=True)
class Rules:
    """A track that is paired with a distractor of its class is neither right nor wrong."""

    distractors: Mapping[str, tuple[str, ...]]  # of each scored class
    least_height: float = -np.inf  # a track that is paired with nothing is forgiven up to this height


_MOT_DISTRACTORS = ("person_on_vehicle", "static_person", "distractor", "reflection")
_MOT = Rules({"pedestrian": _MOT_DISTRACTORS})
_RULES = {
    "MOT15": _MOT,
    "MOT16": _MOT,
    "MOT17": _MOT,
    "MOT20": Rules({"pedestrian": (*_MOT_DISTRACTORS, "non_mot_vehicle")}),
    "DanceTrack": _MOT,
    # A car or a pedestrian that is too truncated or occluded to be scored is a distractor too.
    "KITTI": Rules({"car": ("car", "van"), "pedestrian": ("pedestrian", "person_sitting")}, least_height=25),
    "BDD100K": Rules(
        dict.fromkeys(("pedestrian", "rider", "car", "truck", "bus", "train", "motorcycle", "bicycle"), ())
    ),
    "VisDrone": Rules({name: (name,) for name in ("pedestrian", "car", "van", "truck", "bus")}),
}
BENCHMARKS = tuple(_RULES)
MULTI_CLASS = tuple(name for name, rules in _RULES.items() if len(rules.distractors) > 1)


def check_benchmark(benchmark: str | None) -> None:
    if benchmark is not None and benchmark not in _RULES:
        raise unknown("benchmark", benchmark, BENCHMARKS)


def rules_of(benchmark: str | None) -> Rules:
    check_benchmark(benchmark)
    return _RULES[benchmark or "MOT17"]


def scored_classes(benchmark: str | None) -> tuple[str, ...]:
    return tuple(rules_of(benchmark).distractors)


def of_classes(classes: np.ndarray, names: Iterable[str]) -> np.ndarray:
    return np.isin(classes, [class_number(name) for name in names])


def class_number(name: str) -> int:
    if name not in CLASSES:
        raise unknown("class", name, CLASSES)
    return CLASSES[name]


def true_scores(counts: np.ndarray, classes: np.ndarray, scored: Iterable[str]) -> np.ndarray:
    """The `scores` of ground truth, where `counts` marks the boxes that are fit to be scored."""
    return np.where(counts & (classes != IGNORE_REGION), np.where(of_classes(classes, scored), 1.0, SET_ASIDE), 0.0)


def is_distractor(truth: Boxes, benchmark: str | None, classes: Iterable[str]) -> np.ndarray:
    distractors = rules_of(benchmark).distractors
    names = [name for scored in classes for name in distractors.get(scored, ())]
    return of_classes(truth.classes, names) & ~truth.is_scored()


def is_ignored(truth: Boxes, benchmark: str | None) -> np.ndarray:
    """Marks the unscored boxes and the regions on which a detection is neither right nor wrong."""
    return (truth.classes == IGNORE_REGION) | is_distractor(truth, benchmark, scored_classes(benchmark))


def with_classes(truth: Boxes, benchmark: str | None, groups: Mapping[str, Sequence[str]]) -> Boxes:
    """The same rows, with only the keys of `groups` scored, each standing for the classes that it lists.

    The keys' distractors and the ignore regions stay what they are. Every other box becomes "other".
    """
    stays = (truth.classes == IGNORE_REGION) | is_distractor(truth, benchmark, groups)
    classes = np.where(stays, truth.classes, CLASSES["other"])
    for name, members in groups.items():
        classes[of_classes(truth.classes, members)] = class_number(name)
    return replace(truth, classes=classes, scores=true_scores(truth.scores != 0, classes, groups))
