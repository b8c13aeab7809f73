"""Draw one `demo` video."""

from pathlib import Path

from motrepro.data.drawn.settings import SceneSettings
from motrepro.data.drawn.writer import draw_video
from motrepro.experiments.task import Task


def run(task: Task, out: Path) -> None:
    draw_video(SceneSettings(**task.settings), out / "video")
