"""The error that a user can put right."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A bad file, setting or argument. The message says where, what was found and what to do."""


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among the known ones.

    >>> print(unknown("study", "smaple", ["demo", "sample"]))
    unknown study 'smaple'. Did you mean 'sample'? Choose from: demo, sample.
    """
    choices = sorted(known)
    hint = "".join(f" Did you mean {guess!r}?" for guess in get_close_matches(str(name), choices, n=1))
    return InputError(f"unknown {kind} {name!r}.{hint} Choose from: {', '.join(choices)}.")
