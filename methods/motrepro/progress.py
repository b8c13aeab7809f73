"""Progress as occasional whole lines, which stay readable when several jobs share a terminal or write to a log."""

import logging
import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")
logger = logging.getLogger(__name__)
_SECONDS_BETWEEN_LINES = 10


def progress(items: Sequence[Item], what: str) -> Iterator[Item]:
    start = last = time.monotonic()
    for done, item in enumerate(items):
        if (now := time.monotonic()) - last > _SECONDS_BETWEEN_LINES:
            last, left = now, (now - start) * (len(items) - done) / done
            logger.info("%s: %d of %d, about %.0f s left", what, done, len(items), left)
        yield item
