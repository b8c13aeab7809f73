"""Rows whose labels are private: their archives go to the benchmark's server, and the user enters its scores."""

import hashlib
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from motrepro.experiments.stages.submit import ARCHIVE
from motrepro.experiments.task import Task
from motrepro.files import replacing
from motrepro.report.tables.definition import archive_ending


@dataclass(frozen=True)
class Submission:
    row: str
    path: Path
    key: str  # from the archive's bytes, so that scores never outlive the tracks that earned them
    scores: dict[str, float]

    def runs(self) -> list[dict[str, Any]]:
        run = {"row": self.row, "measure": "server", "seed": 0, "fold": 1, "video": self.key, "counts": self.scores}
        return [run] if self.scores else []

    def notice(self) -> str:
        if self.scores:
            return f"{self.row}: the server's scores for {self.path}, as entered under {self.key}. It is one run."
        return (
            f"{self.row} awaits the server. Submit {self.path}, and enter the scores in a config file as "
            f"server_scores: {{{self.key}: {{HOTA: ..., MOTA: ...}}}}"
        )


def write_submissions(task: Task) -> list[Submission]:
    submissions = []
    for row in task.settings.get("submitted", []):
        path = Path(task.settings["results"] + archive_ending(row))
        with replacing(path) as partial:
            shutil.copyfile(task.need(f"submit:{row}") / ARCHIVE, partial)
        key = "tracks-" + hashlib.sha256(path.read_bytes()).hexdigest()[:10]
        submissions.append(Submission(row, path, key, task.settings["server_scores"].get(key, {})))
    return submissions
