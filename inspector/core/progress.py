"""Lets long work say how far it has come. Outside a worker's process, this does nothing."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, TypeVar

from inspector.core.worker_process import tell

T = TypeVar("T")
Unit = Literal["pages", "photos", "files", "sites"]


class Progress(NamedTuple):
    unit: Unit
    done: int
    total: int | None


def report(unit: Unit, done: int, total: int | None = None) -> None:
    tell("progress", Progress(unit, done, total))


def counted(unit: Unit, items: Iterable[T], total: int) -> Iterator[T]:
    for done, item in enumerate(items, 1):
        yield item
        report(unit, done, total)
