"""The `motrepro` command. Each command imports what it needs when it runs, which keeps --help quick."""

import json
import logging
import sys
from pathlib import Path
from typing import Annotated

import typer

from motrepro.errors import InputError

app = typer.Typer(
    help="Track and score videos, and pick frames to label. The papers' tables are Snakemake targets: see the README.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.command()
def score(
    gt: Annotated[Path, typer.Argument(help="A ground-truth file, or a folder of them or of videos.", exists=True)],
    tracks: Annotated[Path, typer.Argument(help="A results file, or a folder with one for each video.", exists=True)],
    split: Annotated[str | None, typer.Option(help="all, half-train or half-val.")] = None,
    renumbered: Annotated[bool, typer.Option("--renumbered", help="The results count half-val from frame 1.")] = False,
    benchmark: Annotated[str | None, typer.Option(help="Whose rules apply, where the names do not say.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Score tracks with TrackEval's HOTA, CLEAR and Identity."""
    from tabulate import tabulate

    from motrepro.scoring.metrics import CLASS_MEANS
    from motrepro.scoring.score import score as score_tracks

    scores = score_tracks(gt, tracks, split=split, renumbered=renumbered, benchmark=benchmark)
    if as_json:
        print(json.dumps(scores, indent=2))
        return
    classes = scores.pop("classes")
    tables = {"video": [*scores.pop("sequences").items()]}
    if len(classes) > 1:
        means = {rate: scores.pop(name) for name, rate in CLASS_MEANS.items()}
        tables["class"] = [*classes.items(), ("class mean", means)]
    tables["class" if len(classes) > 1 else "video"].append(("overall", scores))
    texts = [
        tabulate([{heading: name, **values} for name, values in lines], "keys", floatfmt=".2f", disable_numparse=[0])
        for heading, lines in tables.items()
    ]
    print("\n\n".join(texts))


@app.command()
def track(
    data: Annotated[Path, typer.Argument(help="A folder of videos, one video, or files of detections.", exists=True)],
    out: Annotated[Path, typer.Option(help="The folder to write each video's results to.", file_okay=False)],
    tracker: Annotated[str, typer.Option(help="bytetrack, u2mot, fairmot, deepsort or motdt.")] = "bytetrack",
    detections: Annotated[Path | None, typer.Option(help="A folder with a file for each video.")] = None,
    embeddings: Annotated[Path | None, typer.Option(help="A folder of NAME.npy, a row per detection.")] = None,
    split: Annotated[str, typer.Option(help="all, half-train or half-val.")] = "all",
    benchmark: Annotated[str | None, typer.Option(help="Whose format and defaults, where names do not say.")] = None,
    score_range: Annotated[
        tuple[float, float] | None, typer.Option(metavar="LOW HIGH", help="The scores that stand for 0 and 1.")
    ] = None,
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
    """Track each video's detections. Needs no frames, but to estimate camera motion or to draw."""
    from motrepro.data.labels import results_ending, results_file_text
    from motrepro.files import write_text
    from motrepro.tracking.folder import Options, detection_files, track_file

    files = detection_files(data, detections, benchmark)
    settings = _settings(assignments or []) | ({"interpolate": "true"} if interpolate else {})
    options = Options(tracker, settings, split, embeddings, camera_motion, score_range)
    for video, _ in files if movie else ():
        video.frame_paths()
        if (out / f"{video.name}.mp4").exists() and not overwrite:
            raise InputError(f"{out / video.name}.mp4 exists. Choose another folder for --out, or add --overwrite.")
    tracked = {video: track_file(video, path, options) for video, path in files}

    results = {
        out / f"{video.name}{results_ending(video.benchmark)}": results_file_text(video, tracks, frames)
        for video, (tracks, frames) in tracked.items()
    }
    for path, text in results.items():
        if path.exists() and any(path.samefile(source) for _, source in files):
            raise InputError(f"{path} holds the detections. Choose another folder for --out.")
        if path.exists() and any(path.resolve() == video.ground_truth_path.resolve() for video, _ in files):
            raise InputError(f"{path} holds the labels. Choose another folder for --out.")
        if path.exists() and not overwrite and path.read_bytes() != text.encode():
            raise InputError(f"{path} holds other results. Choose another folder for --out, or add --overwrite.")
    for path, text in results.items():
        write_text(path, text)
        print(path)
    if movie:
        from motrepro.report.movie import write_movie

        for video, (tracks, frames) in tracked.items():
            write_movie(out / f"{video.name}.mp4", video, tracks, frames)
            print(out / f"{video.name}.mp4")


@app.command()
def select(
    data: Annotated[Path, typer.Argument(help="A folder of frames, or a video file.", exists=True)],
    budget: Annotated[str, typer.Option(metavar="20%|COUNT", help="How many frames to pick, of all of them.")],
    out: Annotated[Path, typer.Option(help="The folder of batches, with their labels.", file_okay=False)] = Path(
        "selection"
    ),
    labels: Annotated[
        Path | None,
        typer.Option(help="Labels that you have, in DATA's own frame numbers.", exists=True, dir_okay=False),
    ] = None,
    sampler: Annotated[str, typer.Option(help="uniform, random, entropy, core_set or hdamot.")] = "uniform",
    policy: Annotated[
        Path | None, typer.Option(help="A learned policy, for hdamot.", exists=True, dir_okay=False)
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**31)] = 0,
) -> None:
    """Pick the frames to label next. Call it again once they are labelled, for the next batch."""
    from motrepro.hdamot.select.picking import next_batch

    batch, count = next_batch(data, budget, out, labels, sampler, policy, seed)
    print(f"{count} frames to label are in {batch / 'img1'}, and listed in {batch / 'frames.txt'}.")
    print(f"Export their labels as MOT 1.1 and unpack that into {batch}. The same command then picks the next batch.")


def _settings(assignments: list[str]) -> dict[str, str]:
    from motrepro.errors import unknown
    from motrepro.tracking.settings import TrackerSettings

    settings, known = {}, set(TrackerSettings.model_fields) - {"name"}
    for assignment in assignments:
        name, _, value = (part.strip() for part in assignment.partition("="))
        if name not in known:
            raise unknown("setting", name, known)
        settings[name] = value
    return settings


def main() -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("motrepro").setLevel(logging.INFO)
    try:
        app()
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
