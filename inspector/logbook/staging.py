"""Holds an uploaded table between its preview and the choice to take it in."""

import hashlib
import re
from datetime import datetime, timedelta

from inspector.errors import NotFound, Unavailable
from inspector.store import Store

PREFIX = "staged"
KEPT_FOR = timedelta(days=1)


def stage(store: Store, user_id: int | None, data: bytes) -> str:
    digest = hashlib.sha256(data).hexdigest()
    store.put(f"{PREFIX}/{user_id}-{digest}", data)
    return digest


def staged(store: Store, user_id: int | None, digest: str) -> bytes:
    try:
        if re.fullmatch("[0-9a-f]{64}", digest):
            return store.get(f"{PREFIX}/{user_id}-{digest}")
    except Unavailable as error:
        if not isinstance(error.__cause__, FileNotFoundError):
            raise
    raise NotFound("That upload is no longer waiting. Choose the file again.")


def clear_old(store: Store, now: datetime) -> None:
    for key in store.older_than(PREFIX, now - KEPT_FOR):
        store.delete(key)
