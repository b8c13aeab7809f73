"""HOTA, CLEAR and Identity, computed and pooled by TrackEval's own classes."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from trackeval.metrics import CLEAR, HOTA, Identity

from motrepro.data.boxes import Boxes
from motrepro.scoring.rules import sequence_data

# TrackEval's fields for one video, as plain numbers and lists. Unlike rates, tallies can be pooled over videos.
Tally = dict[str, Any]

_METRICS = (HOTA(), CLEAR({"PRINT_CONFIG": False}), Identity({"PRINT_CONFIG": False}))
_RATES = ("HOTA", "DetA", "AssA", "MOTA", "IDF1")
COUNTS = {"IDS": "IDSW", "FP": "CLR_FP", "FN": "CLR_FN"}
_TALLIED = (*_METRICS[0].integer_array_fields, "AssA", *_METRICS[1].summed_fields, *_METRICS[2].integer_fields)
_UNREPORTED = dict.fromkeys(("AssRe", "AssPr", "LocA"), 0.0)  # pooling reads them; leaving them out halves a tally


def tally(truth: Boxes, tracks: Boxes, benchmark: str | None) -> Tally:
    data = sequence_data(truth, tracks, benchmark)
    fields = {name: value for metric in _METRICS for name, value in metric.eval_sequence(data).items()}
    return {name: np.asarray(fields[name]).tolist() for name in _TALLIED}


def pooled(tallies: Iterable[Tally]) -> dict[str, float]:
    """The scores of several videos together. Rates are in percent."""
    videos = {i: _UNREPORTED | {name: np.asarray(one[name]) for name in _TALLIED} for i, one in enumerate(tallies)}
    fields = {name: value for metric in _METRICS for name, value in metric.combine_sequences(videos).items()}
    rates = {name: 100 * float(np.mean(fields[name])) for name in _RATES}
    return rates | {name: int(fields[field]) for name, field in COUNTS.items()}
