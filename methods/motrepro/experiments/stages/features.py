"""Run the frozen backbone over one video, once for all rows."""

from pathlib import Path

from motrepro.data.frames import open_frame
from motrepro.experiments.task import Task
from motrepro.models.backbone import Backbone
from motrepro.models.maps import write_maps
from motrepro.models.settings import BackboneSettings
from motrepro.progress import progress


def run(task: Task, out: Path) -> None:
    settings = BackboneSettings(**task.settings["backbone"])
    backbone, paths = Backbone(settings), task.video(task.settings["video"]).frame_paths()
    frames = (open_frame(path, settings.input_size) for path in progress(paths, "frame"))
    write_maps(out, ((backbone(image), scale) for image, scale in frames), len(paths))
