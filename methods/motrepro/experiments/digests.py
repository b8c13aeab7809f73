"""Digests of what a job's result depends on: values, input files, source code and libraries."""

import ast
import hashlib
import json
from collections.abc import Sequence
from functools import cache
from importlib import metadata
from pathlib import Path

from motrepro.files import read_text, write_text

_SOURCE_ROOT = Path(__file__).parents[2]
# The libraries that can move a number, by the name that they are imported under.
_DISTRIBUTIONS = {"PIL": "pillow"} | {
    name: name for name in ("numba", "numpy", "scipy", "timm", "torch", "torchvision", "trackeval")
}


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def content_digest(paths: Sequence[Path], memory: Path) -> str:
    """The digest of the files' bytes. It is remembered in the folder `memory` until a file is touched."""
    state = digest([(stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for stat in map(Path.stat, paths)])
    note = memory / digest([str(paths[0].absolute()), len(paths)])
    remembered_state, _, content = (read_text(note) if note.exists() else "").partition(" ")
    if remembered_state != state:
        content = digest([hashlib.sha256(path.read_bytes()).hexdigest() for path in paths])
        write_text(note, f"{state} {content}")
    return content


@cache
def source_digest(module: str) -> str:
    """The digest of a module and all of ours that it imports, without their comments, docstrings and layout."""
    return digest({name: _parsed(name)[0] for name in _imported(module) if _source_of(name)})


@cache
def library_versions(module: str) -> dict[str, str]:
    roots = {name.partition(".")[0] for name in _imported(module)}
    return {name: _version(name) for root, name in sorted(_DISTRIBUTIONS.items()) if root in roots}


_version = cache(metadata.version)


@cache
def _imported(module: str) -> set[str]:
    found, waiting = set(), [module]
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += _parsed(name)[1] if _source_of(name) else []
    return found


@cache
def _source_of(module: str) -> Path | None:
    """None for another library's module, and for our packages' __init__.py, which compute nothing."""
    path = _SOURCE_ROOT.joinpath(*module.split(".")).with_suffix(".py")
    return path if module.startswith("motrepro.") and path.exists() else None


@cache
def _parsed(module: str) -> tuple[str, list[str]]:
    """A module's code in a normal form, and the names that it imports, inside functions too."""
    tree = ast.parse(_SOURCE_ROOT.joinpath(*module.split(".")).with_suffix(".py").read_bytes())
    imports = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node) is not None:
            del node.body[0]
        elif isinstance(node, ast.Import):
            imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            imports += [str(node.module), *(f"{node.module}.{alias.name}" for alias in node.names)]
    return ast.dump(tree), imports
