"""The job that compares a run with the reference, and fails if a number has moved."""

import math
from collections.abc import Sequence
from pathlib import Path

from tabulate import tabulate

from motrepro.errors import InputError
from motrepro.experiments.task import Task
from motrepro.report.regress.differences import Value, changed_inputs, changed_videos, values
from motrepro.report.results import Results


def run(task: Task, out: Path) -> None:
    settings, failed = task.settings, []
    for name in settings["targets"]:
        found = Results.read(Path(settings["results"], name))
        reference = Results.read(Path(settings["references"][name]))
        agrees, text = compared(found, reference, settings["exact"].get(name, []))
        print(f"\n{text}")
        failed += [] if agrees else [name]
    if failed:
        raise InputError(
            f"{', '.join(failed)} moved from the reference. If the new values are right, repeat the command with the "
            "target accept in place of regress."
        )


def compared(found: Results, reference: Results, exact: Sequence[str]) -> tuple[bool, str]:
    """Whether they agree, and an account of it."""
    numbers = list(values(found, reference, exact))
    moved = [value for value in numbers if value.moved]
    videos = {row: changed for row in exact if (changed := changed_videos(found, reference, row))}
    if not moved and not videos:
        return True, f"{found.name} agrees with the reference: {_margins(numbers)}."

    lines = [f"{found.name} differs from the reference."]
    if inputs := changed_inputs(found, reference):
        lines.append(f"It had different inputs, so the code may not be the cause: {', '.join(inputs)}.")
    if (changed := [one.study["overrides"] or "none" for one in (found, reference)])[0] != changed[1]:
        lines.append("Its settings were overridden by {}, and the reference's by {}.".format(*changed))
    if moved:
        header = ["row", "metric", "reference", "now", "change", "allowed"]
        lines.append(tabulate(list(map(_line, moved)), header, disable_numparse=True))
    lines += [f"{row} has fixed inputs, and its counts changed in {', '.join(own)}." for row, own in videos.items()]
    return False, "\n".join(lines)


def _margins(numbers: Sequence[Value]) -> str:
    shares = [abs(one.found - one.reference) / one.allowed for one in numbers if one.allowed]
    exact = f"{len(numbers) - len(shares)} numbers must be exact and are"
    tolerated = f"{len(shares)} numbers use at most {100 * max(shares, default=0):.0f} % of their tolerance"
    return "; ".join([exact] * (len(shares) < len(numbers)) + [tolerated] * bool(shares))


def _line(value: Value) -> list[str]:
    absent = math.isnan(value.found)
    now = ["absent", ""] if absent else [f"{value.found:.4f}", f"{value.found - value.reference:+.4f}"]
    return [
        value.row,
        value.metric,
        f"{value.reference:.4f}",
        *now,
        f"±{value.allowed:.4f}" if value.allowed else "none",
    ]
