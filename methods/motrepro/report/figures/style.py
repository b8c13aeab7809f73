"""What all figures share: a page's width, one type face, a caption that names the study, and both file formats."""

import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from numpy.typing import ArrayLike
from PIL.Image import Image

from motrepro.experiments.task import Task
from motrepro.files import replacing
from motrepro.report.stored import write_provenance

WIDTH = 7.0  # inches: both columns of a paper
GREY = "#555555"
_STYLE: Any = {
    "font.size": 7.5,
    "axes.titlesize": 8,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "text.parse_math": False,  # a $ in a video's name stays text
    "savefig.dpi": 200,
}
_CAPTION_COLUMNS, _CAPTION_LINE = 150, 0.115  # characters, and inches


@contextmanager
def figure(task: Task, height: float) -> Iterator[SubFigure]:
    """Gives the space to draw in, `height` inches tall, and then writes the figure."""
    definition, study = task.settings["definition"], task.settings["study"]
    changed = f" Settings changed for this run: {study['overrides']}." if study["overrides"] else ""
    origin = f"Data: {study['data']} Model: {study['model']} Deviations from the paper: docs/deviations.md.{changed}"
    caption = [line for text in (definition["caption"], origin) for line in textwrap.wrap(text, _CAPTION_COLUMNS)]
    below = _CAPTION_LINE * (len(caption) + 1)
    with matplotlib.rc_context(_STYLE):
        page = Figure((WIDTH, height + below + 0.25), layout="constrained")
        page.suptitle(f"{definition['title']} (study: {study['name']})", x=0.005, ha="left", size=9, weight="bold")
        body, footer = stacked(page, height, below)
        footer.text(0.005, 0.92, "\n".join(caption), size=6.2, color=GREY, va="top")
        yield body
        for kind in ("pdf", "png"):
            with replacing(Path(f"{task.settings['figure']}.{kind}")) as partial:
                page.savefig(partial, format=kind, metadata={"CreationDate": None} if kind == "pdf" else None)
    write_provenance(task)
    print(f"Written to {task.settings['figure']}.pdf and .png.")


def stacked(space: Figure | SubFigure, *heights: float) -> list[SubFigure]:
    """The space, cut into parts one above another."""
    rows = space.add_gridspec(len(heights), height_ratios=heights)
    return [space.add_subfigure(rows[index]) for index in range(len(heights))]


def show(axes: Axes, image: ArrayLike | Image, title: str = "") -> None:
    axes.imshow(image)
    axes.set(xticks=[], yticks=[], title=title)
    axes.spines[:].set_visible(False)
