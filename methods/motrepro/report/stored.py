"""What planning needs to know of stored results, without the libraries that compute with them."""

import json
from pathlib import Path
from typing import Any

from motrepro.errors import InputError
from motrepro.files import read_text

RESULTS_FORMAT = 1
RUNS, PROVENANCE = ".runs.jsonl", ".provenance.jsonl"


def read_head(stem: Path) -> dict[str, Any]:
    """The first line of a target's runs: their format, the target's definition and the study's description."""
    head = json.loads(read_text(Path(f"{stem}{RUNS}")).partition("\n")[0])
    if head["format"] != RESULTS_FORMAT:
        raise InputError(
            f"{stem}{RUNS} has format {head['format']}, and this motrepro reads {RESULTS_FORMAT}. Upgrade."
        )
    return head
