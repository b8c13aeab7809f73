"""Numba compilation whose disk cache cannot go stale."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba checks only the file that defines a function, not the files of the functions and constants that it uses. So the
# cache folder is named after every file with compiled code, and compiled code takes its constants from those alone.
_PACKAGE = Path(__file__).parent
_SOURCES = [source for path in sorted(_PACKAGE.rglob("*.py")) if b"motrepro.compiled" in (source := path.read_bytes())]
_DIGEST = hashlib.sha256(b"".join(_SOURCES)).hexdigest()[:16]
_CACHE = Path(numba.config.CACHE_DIR or _PACKAGE / "__pycache__") / f"numba-{_DIGEST}"


def compiled(function: Function) -> Function:
    return _compile(function)


def vectorised(function: Function) -> Function:
    """As `compiled`, but free to reorder a sum, which lets it use SIMD."""
    return _compile(function, fastmath={"reassoc", "contract"})


def _compile(function: Function, **options: object) -> Function:
    others_cache, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_CACHE)
    try:
        return cast(Function, numba.njit(cache=True, error_model="numpy", **options)(function))
    finally:
        numba.config.CACHE_DIR = others_cache
