"""Start a network from a checkpoint that YOLOX's or ByteTrack's authors published."""

from pathlib import Path

import numpy as np
import torch

from motrepro.errors import InputError
from motrepro.models.checkpoints import read_saved
from motrepro.models.detection.network import Network

COCO_CLASSES = 80
_PREFIXES = {"trunk.backbone.": "backbone.backbone.", "trunk.neck.": "backbone.", "head.": "head."}  # ours: theirs
_CLASS_LAYERS = "head.cls_preds."
# YOLOX's trainer stores its best score as a NumPy scalar, whose builder NumPy 2 has moved.
_SCALAR = np.float64(0).__reduce__()[0]
_HARMLESS = [_SCALAR, (_SCALAR, "numpy.core.multiarray.scalar"), np.dtype, np.dtypes.Float64DType]


def load_official(network: Network, path: Path, from_coco: bool) -> None:
    """Every key and shape must match. Only a CenterNet head, or class layers for other classes, start afresh."""
    theirs, ours = _weights(path), network.state_dict()
    fresh = ("reid.",) if network.blueprint.network.head == "yolox" else ("reid.", "head.")
    names = {official_name(key): key for key in ours if not key.startswith(fresh)}
    if odd := sorted(names.keys() ^ {name for name in theirs if not name.startswith(fresh)}):
        problem = "lacks" if odd[0] in names else "has the unexpected"
        raise InputError(
            f"{path} {problem} key {odd[0]}, one of {len(odd)} that do not match. Expected a YOLOX checkpoint of the "
            "size that detector.network gives."
        )
    classes = len(theirs.get(f"{_CLASS_LAYERS}0.bias", ()))
    if from_coco and classes != COCO_CLASSES:
        raise InputError(
            f"{path} has {classes} class{'es' * (classes > 1)}, so it is not COCO's, and may have seen the videos that "
            "are held out. Say what it was trained on, in detector.start.trained_on."
        )
    if classes != len(network.blueprint.classes):
        theirs |= {name: ours[key] for name, key in names.items() if name.startswith(_CLASS_LAYERS)}
    for name, key in names.items():
        if theirs[name].shape != ours[key].shape:
            raise InputError(
                f"{path}: {name} has the shape {tuple(theirs[name].shape)}, not {tuple(ours[key].shape)}. Expected a "
                "YOLOX checkpoint of the size that detector.network gives."
            )
    network.load_state_dict(ours | {key: theirs[name] for name, key in names.items()})


def official_name(key: str) -> str:
    return next(theirs + key.removeprefix(ours) for ours, theirs in _PREFIXES.items() if key.startswith(ours))


def _weights(path: Path) -> dict[str, torch.Tensor]:
    with torch.serialization.safe_globals(_HARMLESS):  # type: ignore[arg-type]
        checkpoint = read_saved(path)
    if not isinstance(checkpoint.get("model"), dict):
        raise InputError(f"{path} has no entry 'model'. Expected a checkpoint of YOLOX's or ByteTrack's.")
    return checkpoint["model"]
