"""Made-up studies with planted effects."""

import numpy as np

from motrepro.scoring.intervals import estimates

FOLDS = ["abc", "def", "gad"]  # as in the supplement, two of seven videos are held out twice
SIZES = dict(zip("abcdefg", [20, 2, 4, 9, 5, 12, 19], strict=True))  # as unequal as the sample's videos


def weighted_mean(videos):
    return {"m": sum(size * value for size, value in videos) / sum(size for size, _ in videos)}


def estimate(runs):
    return estimates(runs, weighted_mean)["m"]


def simulated_differences(effect, video_spread, seed_spread, trials=600, seed=0):
    """Two rows on videos whose levels differ by far more than the planted effect, which varies by video and seed."""
    rng = np.random.default_rng(seed)
    for _ in range(trials):
        level, gain = (
            {video: rng.normal(mean, spread) for video in SIZES} for mean, spread in ((50, 10), (effect, video_spread))
        )
        plain = [[{video: (SIZES[video], level[video]) for video in fold} for fold in FOLDS]]
        better = [
            [{video: (SIZES[video], level[video] + gain[video] + luck) for video in fold} for fold in FOLDS]
            for luck in rng.normal(0, seed_spread, 3)
        ]
        yield (estimate(better) - estimate(plain)).interval()
