import numpy as np
import pytest
from scipy import stats

from motrepro.scoring.intervals import Interval, estimates, holm
from simulation import estimate, simulated_differences


def test_videos_are_pooled_before_folds_and_seeds_are_averaged():
    runs = [[{"a": (3, 10 + seed), "b": (1, 30 + seed)}, {"c": (100, 25 + seed)}] for seed in (0, 2)]
    assert estimate(runs).interval().value == pytest.approx(21)


@pytest.mark.parametrize("over", ["videos", "seeds"])
def test_one_source_of_spread_gives_students_interval(over):
    values = [3.0, 4.5, 9.0, 2.0]
    by_video = [[{str(index): (1, value) for index, value in enumerate(values)}]]
    interval = estimate(by_video if over == "videos" else [[{"a": (1, value)}] for value in values]).interval()
    assert (interval.low, interval.high) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())
    assert interval.p == pytest.approx(stats.ttest_1samp(values, 0).pvalue)


def test_a_total_gets_the_interval_of_its_mean_times_the_videos():
    values = [3.0, 4.5, 9.0, 2.0]
    interval = estimates([[dict(zip("abcd", values, strict=True))]], lambda v: {"m": sum(v)}, ["m"])["m"].interval()
    assert (interval.low / 4, interval.high / 4) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())


def test_holm_stops_at_the_first_comparison_that_fails():
    assert holm([Interval(1, 0.1, 2, p) for p in (0.04, 0.001, 0.03)]) == [0, 1, 0]
    assert holm([Interval(-1, -2, -0.1, p) for p in (0.04, 0.001, 0.02)]) == [-1, -1, -1]


def test_one_video_and_one_seed_give_no_interval():
    assert estimate([[{"a": (1, 5.0)}]]).interval().low is None


@pytest.mark.parametrize(("video_spread", "seed_spread"), [(0.3, 0.02), (0.3, 0.2), (0.05, 0.3)])
def test_intervals_cover_the_planted_effect(video_spread, seed_spread):
    covered = [one.low <= 0.5 <= one.high for one in simulated_differences(0.5, video_spread, seed_spread)]
    assert 0.91 <= np.mean(covered) <= 0.99


def test_pairing_finds_an_effect_far_below_the_spread_between_videos():
    assert np.mean([one.sign == 1 for one in simulated_differences(0.6, 0.3, 0.05)]) > 0.8
