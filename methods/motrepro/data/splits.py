"""The half split of ByteTrack and U2MOT. The folds are declared by each study."""

from motrepro.errors import unknown

SPLITS = ("all", "half-train", "half-val")


def split_frames(split: str, length: int) -> range:
    """The frame numbers of a split, in a video of `length` frames.

    >>> split_frames("half-train", 600), split_frames("half-val", 600)
    (range(1, 302), range(302, 601))
    """
    if split not in SPLITS:
        raise unknown("split", split, SPLITS)
    first_validation_frame = min(length // 2 + 2, length + 1)
    start = first_validation_frame if split == "half-val" else 1
    return range(start, first_validation_frame if split == "half-train" else length + 1)
