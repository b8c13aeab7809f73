"""From a task to a network with a ReID head, and to U2MOT's objective for it."""

from dataclasses import replace

import numpy as np

from motrepro.experiments.running import networks
from motrepro.experiments.running.devices import runtime
from motrepro.experiments.task import Task
from motrepro.models.detection.inference import fit_reid_statistics
from motrepro.models.detection.network import Network, load_network
from motrepro.training.composer import Composer
from motrepro.u2mot.fd_gan.augmenter import Repainter, ViewRepainter
from motrepro.u2mot.fd_gan.networks import load_gan
from motrepro.u2mot.joint import Joint
from motrepro.u2mot.key_views import ThreeViews
from motrepro.u2mot.settings import LabellingSettings, MethodSettings

_FRAMES_FOR_STATISTICS = 64


def prepared(task: Task, seed: int) -> tuple[Network, Composer]:
    """The network before any training of its ReID head, whose batch-norm statistics are fitted."""
    network = networks.initial_network(task, seed)
    if "detector" in task.needs:
        network.load_state_dict(network.state_dict() | load_network(task.need("detector") / "network.pt").state_dict())
        network.freeze_detector()
    composer = networks.composer(task, network, seed, task.settings.get("method", {}).get("identities") == "true")
    footage, where = composer.footage, runtime(task)
    places = map(footage.locate, np.linspace(0, footage.frame_count - 1, _FRAMES_FOR_STATISTICS, dtype=int))
    shown = ((footage.frames(clip), footage.boxes(clip).within(range(frame, frame + 1))) for clip, frame in places)
    fit_reid_statistics(network.placed_on(where.device), shown, replace(where, workers=0))
    return network, composer


def objective(task: Task, seed: int) -> Joint:
    network, composer = prepared(task, seed)
    views, where, repaint = ThreeViews(composer, MethodSettings(**task.settings["method"])), runtime(task), None
    if "gan" in task.needs:
        folder, footage = task.need("gan"), composer.footage
        videos = [
            (footage.boxes(clip), footage.frames(clip)[1].scale, np.load(folder / f"{name}.npy", mmap_mode="r"))
            for clip, name in enumerate(task.settings["videos"])
        ]
        repaint = ViewRepainter(Repainter(load_gan(folder / f"seed{seed}.pt").to(where.device), videos, seed), views)
    return Joint(network, views, where, LabellingSettings(**task.settings.get("labelling", {})), repaint)
