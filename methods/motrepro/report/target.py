"""One thing that a user can ask the workflow for."""

from collections.abc import Callable, Sequence

from motrepro.errors import InputError
from motrepro.experiments.job import Job
from motrepro.experiments.planning.sources import Undownloaded


class Target:
    """A target whose data is missing keeps the error for when it is asked for: another may not need that data.

    `sources` are the targets whose files it reads.
    """

    def __init__(self, outputs: list[str], plan: Callable[[], Job], sources: Sequence["Target"] = ()) -> None:
        self.outputs, self.sources, self._plan = outputs, sources, plan
        self.planned = self.attempt()

    def attempt(self) -> Job | InputError:
        try:
            return self._plan()
        except InputError as error:
            return error

    @property
    def job(self) -> Job:
        if isinstance(self.planned, InputError):
            raise self.planned
        return self.planned

    @property
    def records(self) -> list[str]:
        """None for a target that makes no file, which so runs whenever it is asked for."""
        return [self.planned.record] if isinstance(self.planned, Job) and self.outputs else []

    @property
    def undownloaded(self) -> str | None:
        return self.planned.name if isinstance(self.planned, Undownloaded) else None
