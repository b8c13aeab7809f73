"""From files to scores, beside TrackEval's own driver. Both use one core, and must agree."""

import pytest
import trackeval

import motrepro

QUIET = {"PRINT_CONFIG": False}
_SCORES = {}


def by_trackeval(name, labels, tracks):
    places = {"GT_FOLDER": str(labels), "TRACKERS_FOLDER": str(tracks.parent), "TRACKERS_TO_EVAL": [tracks.name]}
    places |= QUIET | {"TRACKER_SUB_FOLDER": ""}
    if name == "MOT17":
        videos = {path.stem: None for path in tracks.glob("*.txt")}
        data_set = trackeval.datasets.MotChallenge2DBox(places | {"SKIP_SPLIT_FOL": True, "SEQ_INFO": videos})
    else:
        data_set = trackeval.datasets.BDD100K(places)
    unwanted = ["PRINT_RESULTS", "OUTPUT_SUMMARY", "OUTPUT_DETAILED", "PLOT_CURVES", "TIME_PROGRESS", "LOG_ON_ERROR"]
    metrics = [trackeval.metrics.HOTA(), trackeval.metrics.CLEAR(QUIET), trackeval.metrics.Identity(QUIET)]
    results, _ = trackeval.Evaluator(QUIET | dict.fromkeys(unwanted)).evaluate([data_set], metrics)
    combined = results[data_set.get_name()][tracks.name]["COMBINED_SEQ"]
    return 100 * combined["pedestrian" if name == "MOT17" else "cls_comb_det_av"]["HOTA"]["HOTA"].mean()


@pytest.mark.parametrize("scorer", ["TrackEval", "motrepro"])
@pytest.mark.parametrize(
    ("name", "labels", "tracks", "rounds"),
    [("MOT17", "train", "MOT17-MPNTrack", 5), ("BDD100K", "labels/box_track_20/val", "BDD100K-QDTrack", 1)],
)
def test_files_to_scores(timed, data, name, labels, tracks, rounds, scorer):
    files = data / name / labels, data / "trackers" / tracks
    if not files[1].is_dir():
        pytest.skip(f"needs a tracker's results in {files[1]}")

    def hota():
        return by_trackeval(name, *files) if scorer == "TrackEval" else motrepro.score(*files)["HOTA"]

    found = timed(f"scoring {name}", scorer, hota, rounds, peer=scorer == "TrackEval", warm=rounds > 1)
    assert found == pytest.approx(_SCORES.setdefault(name, found))
