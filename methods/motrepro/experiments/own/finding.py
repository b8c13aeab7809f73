"""Find the files and the code that a row takes from its user, so that a change to either reruns it."""

import ast
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, PathFinder
from importlib.util import find_spec
from pathlib import Path

from motrepro.data.video import base_name
from motrepro.errors import InputError

_ENDINGS = {"results": (".txt", ".json"), "detections": (".txt", ".json"), "embeddings": (".npy",)}


def file_key(kind: str, seed: int, fold: int, video: str) -> str:
    return f"{video} seed{seed}-fold{fold} own-{kind}"


def varies_by_seed(folder: str) -> bool:
    return any(Path(folder).expanduser().glob("seed*-fold*"))


def own_file(kind: str, folder: str, seed: int, fold: int, names: Sequence[str]) -> Path:
    """`names` are those that the video goes by."""
    if not (place := Path(folder).expanduser()).is_dir():
        raise InputError(f"own.{kind}: {folder} is not a folder. Paths start from the folder that you run in.")
    if varies_by_seed(folder):
        place /= f"seed{seed}-fold{fold}"
    elif any(place.glob("fold[0-9]*")):
        place /= f"fold{fold}"
    for name in [*names, *map(base_name, names)]:
        for ending in _ENDINGS[kind]:
            if (path := place / f"{name}{ending}").is_file():
                return path
    raise InputError(
        f"own.{kind}: {place} has no {names[0]}{_ENDINGS[kind][0]}. The table needs every one of its videos."
    )


def code_files(tracker: str) -> list[Path]:
    """The files of the class's package, and of all that those import, other than installed libraries."""
    top = tracker.partition(":")[0].partition(".")[0]
    if not _spec(top):
        raise InputError(
            f"own.tracker: there is no module {top!r}. Install it, or put it in the folder that you run in."
        )
    seen, waiting, files = set(), [top], []
    while waiting:
        if (name := waiting.pop()) not in seen and (spec := _spec(name)):
            seen.add(name)
            own = list(_files_of(spec)) if name == top or not _is_installed(spec) else []
            files += own
            waiting += [imported for path in own if path.suffix == ".py" for imported in _imports(path)]
    return sorted(files)


def named_files(arguments: Mapping[str, object] | Iterable[object]) -> Iterator[Path]:
    """The arguments that are paths of files, such as weights."""
    for value in arguments.values() if isinstance(arguments, Mapping) else arguments:
        if isinstance(value, dict | list):
            yield from named_files(value)
        elif isinstance(value, str) and os.path.isfile(value):  # noqa: PTH113  # Path's raises for a long string
            yield Path(value)


def _spec(name: str) -> ModuleSpec | None:
    """A job runs with its working folder first on the path."""
    return PathFinder.find_spec(name, [str(Path.cwd())]) or (find_spec(name) if name != "__main__" else None)


def _files_of(spec: ModuleSpec) -> Iterator[Path]:
    if spec.submodule_search_locations is None:
        yield from [Path(spec.origin)] if spec.has_location and spec.origin else []
    for folder in map(Path, spec.submodule_search_locations or ()):
        yield from (path for path in folder.rglob("*") if path.name.endswith((".py", *EXTENSION_SUFFIXES)))


def _is_installed(spec: ModuleSpec) -> bool:
    place = Path(next(iter(spec.submodule_search_locations or ()), spec.origin or ""))
    return any(map(place.is_relative_to, (sys.prefix, sys.base_prefix)))


def _imports(path: Path) -> Iterator[str]:
    try:
        tree = ast.parse(path.read_bytes())
    except SyntaxError:
        return  # importing it will say so, if it is ever imported
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]
