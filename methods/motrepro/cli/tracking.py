"""motrepro track."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from motrepro.cli.options import Benchmark, ScoreRange, Split
from motrepro.errors import InputError, unknown


def track(
    data: Annotated[Path, typer.Argument(help="Videos, a folder of frames, a video file, or detections.", exists=True)],
    out: Annotated[Path, typer.Option(help="The folder to write each video's results to.", file_okay=False)],
    tracker: Annotated[str, typer.Option(help="bytetrack, u2mot, fairmot, deepsort or motdt.")] = "bytetrack",
    detections: Annotated[Path | None, typer.Option(help="A file, or a folder with one for each video.")] = None,
    embeddings: Annotated[Path | None, typer.Option(help="A folder of NAME.npy, a row per detection.")] = None,
    model: Annotated[
        Path | None,
        typer.Option(help="One from `motrepro train`, to embed the detections.", exists=True, dir_okay=False),
    ] = None,
    split: Split = "all",
    benchmark: Benchmark = None,
    score_range: ScoreRange = None,
    assignments: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A tracker setting, such as buffer=60.")
    ] = None,
    camera_motion: Annotated[
        str | None, typer.Option(metavar="estimate|DIR", help="Compensate it: from the frames, or a folder of files.")
    ] = None,
    interpolate: Annotated[bool, typer.Option("--interpolate", help="Fill short gaps in tracks.")] = False,
    movie: Annotated[bool, typer.Option("--video", help="Also draw the tracks on the frames, as NAME.mp4.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace other results in the folder.")] = False,
) -> None:
    """Track each video's detections. Needs no frames, but to embed, to estimate camera motion or to draw."""
    from motrepro.tracking.folder import Embed, Options, detection_files, stored_embeddings, track_file, write_results

    files = detection_files(data, detections, benchmark)
    settings = _settings(assignments or []) | ({"interpolate": "true"} if interpolate else {})
    if model and embeddings:
        raise InputError("--model and --embeddings each give the embeddings. Leave one out.")
    embed: Embed | None = partial(stored_embeddings, embeddings) if embeddings else None
    if model:
        from motrepro.models.embedder import Embedder  # imports torch
        from motrepro.tracking.settings import TrackerSettings

        embed = Embedder.load(model)
        if tracker == "bytetrack" and not TrackerSettings.parse({"utl": settings.get("utl", False)}, tracker).utl:
            settings.setdefault("appearance", "true")
    options = Options(tracker, settings, split, embed, camera_motion, score_range)
    for video, _ in files if movie else ():
        video.frame_paths()
        if (out / f"{video.name}.mp4").exists() and not overwrite:
            raise InputError(f"{out / video.name}.mp4 exists. Choose another folder for --out, or add --overwrite.")
    tracked = {video: track_file(video, path, options) for video, path in files}

    print(*write_results(out, tracked, dict(files).values(), overwrite), sep="\n")
    if movie:
        from motrepro.report.movie import write_movie

        for video, (tracks, frames) in tracked.items():
            write_movie(out / f"{video.name}.mp4", video, tracks, frames)
            print(out / f"{video.name}.mp4")


def _settings(assignments: list[str]) -> dict[str, str]:
    from motrepro.tracking.settings import TrackerSettings

    settings, known = {}, set(TrackerSettings.model_fields) - {"name"}
    for assignment in assignments:
        name, _, value = (part.strip() for part in assignment.partition("="))
        if name not in known:
            raise unknown("setting", name, known)
        settings[name] = value
    return settings
