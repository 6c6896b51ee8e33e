"""Splits a job's work into batches, so that it can stop between any two transactions."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import TypeVar

from inspector.jobs.job import JobContext

T = TypeVar("T")


def until_stopped(context: JobContext, work: Iterable[T]) -> Iterator[T]:
    return takewhile(lambda _: not context.stopping.is_set(), work)


def transactions(context: JobContext, work: Iterable[T]) -> Iterator[T]:
    return until_stopped(context, context.runtime.database.in_turns(work))


def batches(context: JobContext, work: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return transactions(context, (work[n : n + size] for n in range(0, len(work), size)))
