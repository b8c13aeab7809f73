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
    return _compile(function, _nrt=True, forceinline=True)


def in_place(function: Function) -> Function:
    """As `compiled`, for a function that makes no array. It counts no references, which would take half its time."""
    return _compile(function, _nrt=False, forceinline=True)


def vectorised(function: Function) -> Function:
    """As `in_place`, but free to reorder a sum, which lets it use SIMD."""
    return _compile(function, _nrt=False, forceinline=True, fastmath={"reassoc", "contract"})


def for_types_of(function: Function, *arguments: Any) -> Function:
    """The compiled function, without the dispatch on its arguments' types. They must always be those of these."""
    if numba.config.DISABLE_JIT:  # as a debugger needs
        return function
    return cast(Function, cast(Any, function).compile(tuple(map(numba.typeof, arguments))))


def _compile(function: Function, **options: object) -> Function:
    others_cache, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_CACHE)
    try:
        return cast(Function, numba.njit(cache=True, error_model="numpy", **options)(function))
    finally:
        numba.config.CACHE_DIR = others_cache
