"""The trackers on scenes small enough to work by hand. A walker is 40 by 100 pixels."""

import numpy as np
import pytest

import motrepro
from motrepro.data.mot import read_detections
from motrepro.data.video import open_video
from support import unit

RED, BLUE = unit([1, 0, 0], [0, 1, 0])


def at(frames, x, score=0.9):
    return [[frame, x, 0, 40, 100, score] for frame in frames]


def ids_by_frame(rows):
    """Each frame's ids, from left to right."""
    ordered = rows[np.lexsort((rows[:, 2], rows[:, 0]))]
    return {int(frame): ordered[ordered[:, 0] == frame, 1].astype(int).tolist() for frame in ordered[:, 0]}


def test_a_low_score_continues_a_track_but_starts_none():
    rows = motrepro.track(at([1], 0) + at([2, 3], 0, 0.3) + at([1, 2, 3], 500, 0.3))
    assert ids_by_frame(rows) == {1: [1], 2: [1], 3: [1]}


def test_a_low_score_does_not_revive_a_lost_track():
    assert ids_by_frame(motrepro.track(at([1, 4], 0) + at([3], 0, 0.3))) == {1: [1], 4: [1]}


def test_a_score_at_the_threshold_is_neither_high_nor_low():
    assert ids_by_frame(motrepro.track(at([1], 0) + at([2], 0, 0.6))) == {1: [1]}


def test_only_u2mot_outputs_a_track_before_it_is_confirmed():
    scene = at([1, 2, 3], 0) + at([2, 3], 500)
    assert ids_by_frame(motrepro.track(scene, "bytetrack")) == {1: [1], 2: [1], 3: [1, 2]}
    assert ids_by_frame(motrepro.track(scene, "u2mot")) == {1: [1], 2: [1, 2], 3: [1, 2]}


@pytest.mark.parametrize(("missed", "identity"), [(5, 1), (6, 2)])
def test_a_lost_track_waits_for_the_buffer(missed, identity):
    rows = motrepro.track(at([1, missed + 2, missed + 3], 0), buffer=5)
    assert rows[-1, 1] == identity


def test_appearance_settles_a_crossing_that_motion_gets_wrong():
    scene, looks = at([1], 0) + at([1], 10) + at([2], 10) + at([2], 0), [RED, BLUE, RED, BLUE]
    assert ids_by_frame(motrepro.track(scene, "u2mot"))[2] == [1, 2]
    assert ids_by_frame(motrepro.track(scene, "u2mot", looks))[2] == [2, 1]


def test_appearance_cannot_join_distant_boxes():
    assert motrepro.track(at([1], 0) + at([2], 35), "u2mot", [RED, RED])[:, 1].tolist() == [1, 2]


def test_small_and_wide_boxes_are_not_output():
    scene = [[1, 0, 0, 5, 20, 0.9], [1, 100, 0, 90, 50, 0.9], [1, 300, 0, 80, 50, 0.9]]
    assert motrepro.track(scene)[:, 2].tolist() == [300]


@pytest.mark.parametrize("name", ["bytetrack", "u2mot"])
def test_frame_by_frame_equals_the_whole_video(drawn, name):
    video = open_video(drawn / "b")
    boxes = read_detections(video.detections_path, video)
    boxes = boxes[(boxes.frames < 10) | (boxes.frames > 13)]
    table = np.column_stack([boxes.frames, boxes.xywh, boxes.scores])
    looks = None if name == "bytetrack" else np.random.default_rng(0).normal(size=(len(table), 8))
    settings = {} if looks is None else {"utl": True}

    tracker, frames = motrepro.Tracker(name, **settings), []
    for frame in range(1, video.length + 1):
        now = boxes.frames == frame
        frames.append(np.insert(tracker.update(table[now, 1:], None if looks is None else looks[now]), 0, frame, axis=1))
    whole = motrepro.track(table, name, looks, **settings)
    assert len(whole) > 100
    assert np.array_equal(np.concatenate(frames), whole)


def test_each_tracker_counts_its_own_ids():
    first, second = motrepro.Tracker(), motrepro.Tracker()
    box = [[0, 0, 40, 100, 0.9]]
    first.update(box)
    assert second.update(box)[0, 0] == 1
    first.reset()
    assert first.update([[500, 0, 40, 100, 0.9]])[0, 0] == 1


def test_a_huge_gap_takes_no_time():
    assert motrepro.track(at([1, 10**12, 10**12 + 1], 0))[:, :2].tolist() == [[1, 1], [10**12 + 1, 2]]


def test_no_detections_give_no_tracks():
    assert motrepro.track([]).shape == (0, 7)
    assert motrepro.Tracker().update([]).shape == (0, 6)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: motrepro.track(at([1], 0), "bytetrak"), "Did you mean 'bytetrack'"),
        (lambda: motrepro.track(at([1], 0), bufer=3), "Did you mean 'buffer'"),
        (lambda: motrepro.track(at([1], 0), high_score=60), "high_score"),
        (lambda: motrepro.track(at([1], 0, 55)), "not within 0-1"),
        (lambda: motrepro.track(at([0], 0)), "numbered from 1"),
        (lambda: motrepro.track([[1, -1, 0, 0, 9, 9, 0.9]]), "6 columns"),
        (lambda: motrepro.track(at([1], 0), "u2mot", [RED, BLUE]), "one row for each"),
        (lambda: motrepro.track(at([1], 0), "u2mot", [[0, 0]]), "not all zero"),
        (lambda: motrepro.track(at([1], 0), "u2mot", utl=True), "needs embeddings"),
        (lambda: motrepro.track(at([1], 0), "bytetrack", [RED]), "no embeddings"),
        (lambda: motrepro.Tracker().update([[0, np.nan, 9, 9, 0.9]]), "row 0.*finite"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(motrepro.InputError, match=message):
        call()
