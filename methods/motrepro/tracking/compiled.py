"""Numba compilation whose disk cache cannot go stale."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba checks only the file that defines a function, not the files of those it calls. All compiled code lives in this
# package, so a cache folder named after all of its sources makes any edit compile afresh.
_PACKAGE = Path(__file__).parent
_SOURCES = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(_PACKAGE.rglob("*.py")))).hexdigest()
_CACHE = Path(numba.config.CACHE_DIR or _PACKAGE / "__pycache__") / f"numba-{_SOURCES[:16]}"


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
