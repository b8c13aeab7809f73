"""A table as CSV, Markdown, LaTeX and plain text. Names stay text in each."""

import csv
import io
import re
import textwrap

from tabulate import tabulate

from motrepro.report.definition import TableDefinition
from motrepro.report.document import Cells, Document, Grid
from motrepro.scoring.intervals import Interval

_CSV_COLUMNS = [
    "row",
    "metric",
    "value",
    "low",
    "high",
    "paper",
    "against",
    "difference",
    "difference_low",
    "difference_high",
    "study",
]
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}"}
    | {"–": "--", "−": "$-$", "×": r"$\times$", "δ": r"$\delta$", "β": r"$\beta$", "τ": r"$\tau$"}
)


def as_csv(table: TableDefinition, cells: Cells, study: str) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(_CSV_COLUMNS)
    for (row, metric), cell in cells.items():
        if cell.measured:
            against = table.compared_with(row) if cell.difference else None
            ours, difference = _numbers(cell.measured), _numbers(cell.difference)
            writer.writerow([row, metric, *ours, cell.paper, against, *difference, study])
    return text.getvalue()


def as_markdown(document: Document) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"([\\`*|<>&]|(?<!\w)_|\](?=[(\[:]))", r"\\\1", text)

    parts = [f"# {escaped(document.title)}", *map(escaped, document.introduction)]
    for grid in document.grids:
        rows = [list(map(escaped, row)) for row in grid.rows]
        parts += [
            f"## {escaped(grid.title)}",
            _tabulated(Grid(grid.title, list(map(escaped, grid.header)), rows), "pipe"),
        ]
    for title, items in document.lists.items():
        parts += [f"## {title}", "\n".join(f"- {escaped(item)}" for item in items)]
    return "\n\n".join(parts) + "\n"


def as_latex(document: Document) -> str:
    """A fragment to \\input."""
    parts = ["% Needs the packages booktabs and adjustbox.", rf"\subsection*{{{document.title.translate(_LATEX)}}}"]
    parts += [paragraph.translate(_LATEX) for paragraph in document.introduction]
    for grid in document.grids:
        header, *rows = (
            " & ".join(text.translate(_LATEX) for text in row) + r" \\" for row in [grid.header, *grid.rows]
        )
        lines = [
            rf"\begin{{center}}\textbf{{{grid.title.translate(_LATEX)}}}\\*[4pt]",
            rf"\adjustbox{{max width=\linewidth}}{{\begin{{tabular}}{{{'l' * len(grid.header)}}}",
            *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
            r"\end{tabular}}\end{center}",
        ]
        parts.append("\n".join(lines))
    for title, items in document.lists.items():
        entries = "".join(f"\\item {item.translate(_LATEX)}\n" for item in items)
        parts.append(f"\\paragraph{{{title}}}\n\\begin{{itemize}}\n{entries}\\end{{itemize}}")
    return "\n\n".join(parts) + "\n"


def as_text(document: Document) -> str:
    """For the terminal: the numbers, without the lists."""
    introduction = "\n".join(textwrap.fill(paragraph, 120) for paragraph in document.introduction)
    grids = (f"{grid.title}\n{_tabulated(grid, 'simple')}" for grid in document.grids)
    return "\n\n".join([document.title, introduction, *grids])


def _tabulated(grid: Grid, style: str) -> str:
    return tabulate(grid.rows, grid.header, style, disable_numparse=True)


def _numbers(interval: Interval | None) -> list[str]:
    values = (interval.value, interval.low, interval.high) if interval else (None,) * 3
    return ["" if value is None else f"{value:z.4f}" for value in values]
