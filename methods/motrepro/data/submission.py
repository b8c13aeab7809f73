"""The archives that the evaluation servers take."""

import zipfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from motrepro.data.boxes import Boxes
from motrepro.data.labels import results_ending, results_file_text, video_length
from motrepro.data.video import MOT17_DETECTORS, Video, base_name
from motrepro.errors import InputError, unknown
from motrepro.files import replacing

SERVERS = ("BDD100K", "MOT17", "MOT20")


def write_submission(path: Path, benchmark: str, results: Iterable[tuple[Video, Boxes]]) -> None:
    """A zip with each video's results at its top. MOTChallenge's server wants the training videos' too."""
    if benchmark not in SERVERS:
        raise unknown("evaluation server", benchmark, SERVERS)
    with replacing(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        for video, tracks in results:
            text = results_file_text(replace(video, benchmark=benchmark), tracks, range(1, video_length(video) + 1))
            copies = [f"{base_name(video.name)}-{detector}" for detector in MOT17_DETECTORS]
            for name in copies if benchmark == "MOT17" else [video.name]:
                entry = zipfile.ZipInfo(name + results_ending(benchmark))  # dated 1980, so that the bytes repeat
                if entry.filename in archive.NameToInfo:
                    raise InputError(f"{path} would hold {entry.filename} twice. Name each video once.")
                entry.external_attr = 0o644 << 16
                archive.writestr(entry, text, zipfile.ZIP_DEFLATED)
