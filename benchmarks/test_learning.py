"""The parts of training and inference that have a plainer way to compare with."""

import numpy as np
import pytest
import torch
from torch.nn import functional

from motrepro.experiments.__main__ import run
from motrepro.experiments.running.heads import Learning
from motrepro.home import HOME
from motrepro.models.detection.dense_objects import DenseObjects
from motrepro.models.objects import embed
from motrepro.models.paper_head import PaperHead
from motrepro.report.targets import Targets
from motrepro.u2mot.samples import Sampler
from motrepro.u2mot.tracklets import label
from motrepro.u2mot.training import Learner, refreshed_tracklets

CHANNELS = {"stride8": 320, "stride16": 640, "stride32": 1280}  # YOLOX-X's


def dense_embeddings(head, maps, centres):
    def block(module, values):
        return module(functional.pad(values, (1, 1, 1, 1)))

    fine, middle, coarse = maps["stride8"], *(functional.pixel_shuffle(maps[f"stride{n}"], 2) for n in (16, 32))
    coarse = functional.pixel_shuffle(block(head.from_stride32, coarse), 2)
    branches = [
        block(head.from_stride8, fine),
        block(head.from_stride16, middle),
        block(head.from_stride32_shuffled, coarse),
    ]
    return functional.normalize(
        block(head.fuse, torch.cat(branches, dim=1))[0, :, centres[:, 1] // 8, centres[:, 0] // 8].T
    )


@pytest.mark.parametrize("way", ["dense", "at the centres"])
@torch.inference_mode()
def test_reid_head(timed, way):
    torch.manual_seed(0)
    head, last = PaperHead(CHANNELS, 1.25, 128).eval(), {"memory_format": torch.channels_last}
    maps = {
        name: torch.randn(1, count, 800 // (n := int(name[6:])), 1440 // n).to(**last)
        for name, count in CHANNELS.items()
    }
    centres = np.random.default_rng(0).integers(64, [1376, 736], (30, 2))  # the two ways pad the edges differently
    head, xywh = head.to(**last), np.column_stack([centres - 5, np.full((30, 2), 10)])
    ways = {
        "dense": lambda: dense_embeddings(head, maps, centres),
        "at the centres": lambda: head(DenseObjects(maps, [xywh])),
    }
    timed("ReID head at 1440×800, 30 objects", way, ways[way], 3, peer=way == "dense")
    assert torch.allclose(ways["dense"](), ways["at the centres"](), atol=1e-5)


@pytest.fixture(scope="module")
def learning(data, tmp_path_factory):
    """Table A3's +TGA on `sample`, with MOT17-09 and 13 to train on."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("learning"))
        folds = [{"train": ["MOT17-09", "MOT17-13"], "evaluate": ["MOT17-02"]}]
        config = {"study": "sample", "data": str(data), "settings": {"data": {"splits": {"folds": {"folds": folds}}}}}
        job = Targets(HOME / "workflow", config | {"only": "table_A3"}).rows["table_A3"].plans()["+TGA"].models.head(1)
        for need in job.needs.values():
            run(need.task)
        yield Learning(job.task)


@pytest.mark.parametrize("part", ["training steps", "labelling", "embedding and labelling"])
def test_an_epoch(timed, learning, part):
    """An epoch here is one pass over the frames, as the paper's is."""
    head, videos = learning.new_head(0), learning.videos
    settings = learning.training.model_copy(update={"steps_per_epoch": None})
    tracklets = refreshed_tracklets(head, videos, settings, learning.labelling)
    vectors = [embed(head, *one) for one in videos]
    sampler, learner = Sampler(videos, settings, 0), Learner(head, videos, settings)
    parts = {
        "training steps": lambda: [
            learner.step(sampler.batch(tracklets, 5), 5, 0) for _ in range(sampler.steps_per_epoch)
        ],
        "labelling": lambda: [
            label(boxes, own, learning.labelling) for (_, boxes), own in zip(videos, vectors, strict=True)
        ],
        "embedding and labelling": lambda: refreshed_tracklets(head, videos, settings, learning.labelling),
    }
    head.train(part == "training steps")
    timed("an epoch on cached maps", part, parts[part], 3, peer=part == "training steps")
