"""The training stage: what it may know, and that it learns."""

import pytest
import torch

from motrepro.experiments.stages import train
from motrepro.models.heads import load_head
from motrepro.models.maps import open_maps
from motrepro.models.objects import embed
from motrepro.scoring.direct import retrievals
from motrepro.u2mot import training
from support import TINY_HEAD, TINY_TRAINING, make_task


@pytest.fixture
def trained(maps, tmp_path_factory):
    def run(data, **changes):
        settings = {"videos": ["a", "b"], "seeds": [0], "head": TINY_HEAD}
        if changes.pop("train", True):
            settings["training"] = TINY_TRAINING | changes
        out = tmp_path_factory.mktemp("trained")
        train.run(make_task(settings, {v: data / v for v in "ab"}, {f"features:{v}": maps / v for v in "ab"}), out)
        return load_head(out / "seed0.pt", open_maps(maps / "a").channels)

    return run


def same_weights(first, second):
    return all(
        torch.equal(*pair) for pair in zip(first.state_dict().values(), second.state_dict().values(), strict=True)
    )


@pytest.mark.parametrize(
    "row", [{"long_term": False, "augmenter": "perturbation"}, {}], ids=["adjacent frames", "every module"]
)
def test_scrambled_identities_change_nothing_in_unsupervised_weights(trained, drawn, scrambled, row):
    assert same_weights(trained(drawn, **row), trained(scrambled, **row))


def test_scrambled_identities_do_change_supervised_weights(trained, drawn, scrambled):
    assert not same_weights(trained(drawn, identities="true"), trained(scrambled, identities="true"))


def test_pseudo_tracklets_are_refreshed_with_each_epochs_weights(trained, drawn, monkeypatch):
    seen, label = [], training.label
    monkeypatch.setattr(training, "label", lambda boxes, *rest: seen.append(rest[0]) or label(boxes, *rest))
    trained(drawn)
    first_video = seen[::2]
    assert len(first_video) == TINY_TRAINING["epochs"]
    assert len({embeddings.tobytes() for embeddings in first_video}) == len(first_video)


def test_training_without_identities_improves_retrieval_in_a_held_out_video(trained, drawn, maps):
    truth = make_task({}, {"c": drawn / "c"}).objects("c", "evaluate")

    def rank1(head):
        counts = retrievals(truth, embed(head, open_maps(maps / "c"), truth), 12)
        return 100 * counts["hits"] / counts["queries"]

    assert rank1(trained(drawn, epochs=6, steps_per_epoch=12)) > rank1(trained(drawn, train=False)) + 5


def test_the_half_split_trains_on_first_halves_alone(drawn):
    task = make_task({"halves": True}, {"a": drawn / "a"})
    assert [task.objects("a", role).frames[[0, -1]].tolist() for role in ("train", "evaluate")] == [[1, 21], [22, 40]]
