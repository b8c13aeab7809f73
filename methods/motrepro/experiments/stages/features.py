"""Run the frozen backbone over one video, once for all rows."""

from pathlib import Path

from motrepro.experiments.task import Task
from motrepro.models.backbone import Backbone, load_frame
from motrepro.models.maps import write_maps
from motrepro.models.settings import BackboneSettings
from motrepro.progress import progress


def run(task: Task, out: Path) -> None:
    settings = BackboneSettings(**task.settings["backbone"])
    backbone, paths = Backbone(settings), task.video(task.settings["video"]).frame_paths()
    frames = (load_frame(path, settings.input_size) for path in progress(paths, "frame"))
    write_maps(out, ((backbone(pixels), scale) for pixels, scale in frames), len(paths))
