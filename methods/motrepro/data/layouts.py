"""Where KITTI, BDD100K and VisDrone keep a set of videos: a folder of frames for each, and the labels elsewhere."""

import os
from dataclasses import dataclass
from pathlib import Path

# From a data set's root. BDD100K's is taken for its validation set, as KITTI's is for its labelled one.
USUAL_SETS = ("images/track/val", "training/image_02", "image_02", "sequences")


@dataclass(frozen=True)
class Layout:
    benchmark: str
    frame_rate: float
    ending: str
    labels: Path  # the folder of each video's NAME + ending
    detections: Path  # the same, for detections: no benchmark has such a place, but drawn videos need one

    def labelled_names(self) -> list[str]:
        """VisDrone's toolkit leaves a NAME_clean.txt beside each file of labels that it has read."""
        names = [path.stem for path in self.labels.glob(f"[!.]*{self.ending}")]
        return [name for name in names if self.benchmark != "VisDrone" or not name.endswith("_clean")]

    def labels_of(self, name: str) -> Path:
        own, for_all = self.labels / f"{name}{self.ending}", self.file_for_all
        return for_all if for_all.is_file() and not own.exists() else own

    @property
    def file_for_all(self) -> Path:
        return self.labels.with_name(f"{self.labels.name}.json")


def layout_of(videos: Path) -> Layout | None:
    """Known by the path of the set's folder, which need not exist."""
    videos = Path(os.path.normpath(videos.absolute()))
    above = videos.parent
    if videos.name == "image_02":
        return Layout("KITTI", 10, ".txt", above / "label_02", above / "det_02")
    if videos.parts[-3:-1] == ("images", "track"):
        root, subset = videos.parents[2], Path("box_track_20", videos.name)
        # Clips that are cut from the data set come with their labels in labels/ itself.
        is_flat = (root / "labels").is_dir() and not (root / "labels" / subset.parent).exists()
        return Layout(
            "BDD100K", 5, ".json", root / "labels" / ("" if is_flat else subset), root / "detections" / subset
        )
    if videos.name == "sequences" and above.name.lower().startswith("visdrone"):
        return Layout("VisDrone", 30, ".txt", above / "annotations", above / "detections")  # it states no frame rate
    return None


def benchmark_of_file(path: Path) -> str | None:
    """The multi-class benchmark that a file's ending or place gives away."""
    folder = path.absolute().parent
    if path.suffix.lower() == ".json":
        return "BDD100K"
    for name in ("image_02", "sequences"):
        if (layout := layout_of(folder.parent / name)) and folder.name in (layout.labels.name, layout.detections.name):
            return layout.benchmark
    return None
