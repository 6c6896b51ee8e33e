"""Decodes pictures in a worker, since one can take hundreds of megabytes or crash its decoder."""

import logging
from collections.abc import Mapping
from functools import partial

from inspector.core.workers import Stopped, Worker
from inspector.logbook.photos.formats import SIZES, PreviewResult

PICTURES = Worker(seconds=120)
TRIES = 2  # The first failure may be the machine's, and not the picture's.
log = logging.getLogger(__name__)


def make_previews(data: bytes, sizes: Mapping[str, int] = SIZES) -> PreviewResult:
    from inspector.logbook.photos import imaging

    for _ in range(TRIES):
        try:
            return PICTURES.run(partial(imaging.make_previews, data, sizes))
        except Stopped:
            log.warning("A picture stopped the process that decoded it")
    return PreviewResult()
