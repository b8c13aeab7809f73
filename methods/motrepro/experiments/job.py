"""A job's identity, which decides when it reruns.

Its *name* hashes its settings and those of the jobs before it, so rows that share a configuration share the job. Its
*fingerprint* also hashes its code, libraries and input files. A job is done when WORK/STAGE/NAME/FINGERPRINT.json
exists: no input's modification time is involved, and a job whose fingerprint has changed replaces its old folder.
"""

import json
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from motrepro.experiments.digests import digest, library_versions, source_digest
from motrepro.experiments.task import Task
from motrepro.files import write_text


@dataclass(frozen=True)
class Job:
    work: Path
    stage: str
    label: str  # for people: not part of the identity
    settings: dict[str, Any]
    needs: dict[str, "Job"] = field(default_factory=dict)
    videos: dict[str, Path] = field(default_factory=dict)
    files: dict[str, Path] = field(default_factory=dict)  # its other inputs
    inputs: dict[str, str] = field(default_factory=dict)  # the digest of each input file
    own_module: str | None = None  # for a job that is not one of motrepro.experiments.stages
    fixed_name: str | None = None  # for a job whose outputs have fixed paths, so that only its latest record stands

    @property
    def module(self) -> str:
        return self.own_module or f"motrepro.experiments.stages.{self.stage}"

    @cached_property
    def name(self) -> str:
        return self.fixed_name or digest([self.settings, {key: job.name for key, job in self.needs.items()}])

    @cached_property
    def fingerprint(self) -> str:
        before = {key: job.fingerprint for key, job in self.needs.items()}
        return digest([self.settings, before, self.inputs, source_digest(self.module), library_versions(self.module)])

    @cached_property
    def folder(self) -> Path:
        return self.work / self.stage / self.name

    @cached_property
    def record(self) -> str:
        return str(self.folder / f"{self.fingerprint}.json")

    @cached_property
    def lineage(self) -> dict[str, "Job"]:
        """This job and all before it, by record."""
        before = {record: job for need in self.needs.values() for record, job in need.lineage.items()}
        return before | {self.record: self}

    @property
    def gpus(self) -> int:
        return int(self.settings.get("compute", {}).get("device") == "cuda")

    def with_files(self, files: dict[str, Path], inputs: dict[str, str]) -> "Job":
        return replace(self, files=self.files | files, inputs=self.inputs | inputs)

    def prerequisites(self) -> list[str]:
        return sorted({job.record for job in self.needs.values()})

    @cached_property
    def task(self) -> Task:
        return Task(
            module=self.module,
            label=f"{self.stage} {self.label}",
            settings=self.settings,
            videos={name: str(folder) for name, folder in self.videos.items()},
            files={key: str(path) for key, path in self.files.items()},
            needs={key: str(job.folder) for key, job in self.needs.items()},
            inputs=self.inputs,
            record=self.record,
            source_digest=source_digest(self.module),
        )

    def task_file(self) -> str:
        """For `python -m motrepro.experiments`. A task of a thousand videos is too long for a command line."""
        task = asdict(self.task)
        if not (path := self.work / "tasks" / f"{digest(task)}.json").exists():
            write_text(path, json.dumps(task))
        return str(path)
