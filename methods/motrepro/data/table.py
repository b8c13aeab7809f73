"""Rows of numbers, from a text file or an array, that remember where each row came from."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from itertools import takewhile
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from motrepro.data.limits import MOST_TABLE_BYTES
from motrepro.errors import InputError
from motrepro.files import read_text

_PADDING = " \t,;\xa0"
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|[-+]?(nan|inf|infinity)", re.IGNORECASE | re.ASCII)
_THOUSANDS = re.compile(r"\b[1-9]\d{0,2}\.\d{3}\b")
LARGEST_EXACT = 2**53  # above it, float64 merges neighbouring whole numbers


@dataclass(frozen=True)
class Table:
    values: np.ndarray  # (rows, columns)
    source: str
    line_numbers: list[int] | None = None  # None for an array
    header: tuple[str, ...] = ()
    describe: Callable[[int], str] | None = None  # a row's place, where the values are no longer the file's own
    written_id: Callable[[int], str] = str  # a row's id, as the file has it

    def place(self, row: int) -> str:
        if self.describe:
            return self.describe(row)
        found = ", ".join(f"{value:.12g}" for value in self.values[row, :7])
        return f"row {row} ({found})" if self.line_numbers is None else f"line {self.line_numbers[row]} ({found})"

    def refuse(self, bad_rows: np.ndarray | np.bool, problem: str) -> None:
        """Raise for the first row that `bad_rows` marks, if there is one."""
        if bad_rows.any():
            raise InputError(f"{self.source}, {self.place(int(bad_rows.argmax()))}: {problem}")


def array_table(array: ArrayLike, source: str, columns: tuple[str, ...]) -> Table:
    return Table(array_values(array, source, columns), source)


def array_values(array: ArrayLike, source: str, columns: tuple[str, ...]) -> np.ndarray:
    """`columns` names those that every row must have."""
    try:
        values = np.asarray(array, dtype=np.float64)
    except (TypeError, ValueError):
        found = ""
    else:
        if values.ndim == 2 and values.shape[1] >= len(columns):
            return values
        if values.size == 0:
            return np.empty((0, len(columns)))
        found = f"; found an array of shape {values.shape}"
    raise InputError(f"{source}: expected rows of numbers with the columns {', '.join(columns)}{found}.")


def read_table(path: Path, columns: tuple[str, ...], words: tuple[str, Mapping[str, int]] | None = None) -> Table:
    """Read delimited numbers. Blank lines, comments and any text above the first row are passed over.

    `words` names a column that holds words, in any case, and gives the number for each.
    """
    numbered = enumerate(read_text(path, MOST_TABLE_BYTES).replace('"', "").split("\n"), 1)
    lines = {n: kept for n, line in numbered if (kept := line.rstrip(_PADDING).lstrip()) and kept[0] != "#"}
    texts = [lines.pop(number) for number in list(takewhile(lambda number: not _is_data(lines[number]), lines))]
    above = [tuple(field.lower() for field in _fields(text, _delimiter(text))) for text in texts]
    header = above[-1] if above else ()
    if not lines:
        if above and (columns[0] not in " ".join(header) or len(header) < len(columns)):
            raise InputError(f"{path} holds text but no rows of numbers. Expected the columns {', '.join(columns)}.")
        return Table(np.empty((0, len(columns))), str(path), [])

    delimiter = _delimiter(next(iter(lines.values())))
    if delimiter not in (",", None) and any("," in line for line in lines.values()):
        _check_no_thousands(path, lines)
    rows = list(lines.values())
    if delimiter not in (",", None):
        rows = [line.replace(",", ".") for line in rows]  # decimal commas
    worded = {columns.index(words[0]): {word.lower(): n for word, n in words[1].items()}} if words else {}
    converters: dict[int | str, Callable[[str], int]] = {at: partial(_word, known) for at, known in worded.items()}
    try:
        values = np.loadtxt(rows, delimiter=delimiter, ndmin=2, converters=converters or None)
    except ValueError as error:
        raise InputError(f"{path}, {_first_fault(lines, delimiter, worded) or error}") from None
    if values.shape[1] < len(columns):
        raise InputError(f"{path} has {values.shape[1]} columns. Expected at least {', '.join(columns)}.")
    if "id" in columns and LARGEST_EXACT <= values[:, (column := columns.index("id"))].max() < np.inf:
        exact = [Decimal(_fields(row, delimiter)[column]) for row in rows]
        values[:, column] = np.unique(np.array(exact), return_inverse=True)[1]
    return Table(values, str(path), list(lines), header, written_id=lambda row: _fields(rows[row], delimiter)[1])


def _check_no_thousands(path: Path, lines: dict[int, str]) -> None:
    for number, line in lines.items():
        if grouped := _THOUSANDS.search(line):
            raise InputError(
                f"{path}, line {number}: among decimal commas, {grouped[0]} may be thousands or a fraction. "
                "Save the file with one decimal mark and no thousands separators."
            )


def _word(known: Mapping[str, int], field: str) -> int:
    return known[field.strip().lower()]


def _delimiter(line: str) -> str | None:
    """None stands for any run of white space."""
    if ";" in line:
        return ";"
    return "\t" if re.search(r"[^,\s] *\t *[^,\s]", line) else "," if "," in line else None


def _fields(line: str, delimiter: str | None) -> list[str]:
    return [field.strip() for field in line.split(delimiter)]


def _is_data(line: str) -> bool:
    """A damaged first row must count as data, and be refused, not skipped as a title."""
    fields = _fields(line, _delimiter(line))
    return 2 * sum(bool(_NUMBER.fullmatch(field)) for field in fields) > len(fields)


def _first_fault(lines: dict[int, str], delimiter: str | None, worded: Mapping[int, Mapping[str, int]]) -> str | None:
    width = len(_fields(next(iter(lines.values())), delimiter))
    for number, line in lines.items():
        fields = _fields(line, delimiter)
        if len(fields) != width:
            return f"line {number}: {len(fields)} columns, where the first row has {width}. Mend or remove the line."
        for column, field in enumerate(fields, 1):
            if known := worded.get(column - 1):
                if field.lower() not in known:
                    return f"line {number}, column {column}: {field!r} is none of {', '.join(known)}. Rename it."
            elif not _NUMBER.fullmatch(field):
                hint = " If the file is KITTI's, add --benchmark KITTI." * (column == 3 and width >= 17)
                return f"line {number}, column {column}: {field!r} is not a number. Mend or remove the line.{hint}"
    return None
