"""Pagination."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from sqlmodel.sql.expression import SelectOfScalar

from inspector.web.context import page_number, read

T = TypeVar("T")
PAGE = 50


@dataclass(frozen=True)
class ListPage(Generic[T]):
    items: Sequence[T]
    number: int
    more: bool


def page_of(items: Sequence[T]) -> ListPage[T]:
    end = page_number() * PAGE
    return ListPage(items[end - PAGE : end], page_number(), len(items) > end)


def page_from(query: SelectOfScalar[T]) -> ListPage[T]:
    found = read().exec(query.offset((page_number() - 1) * PAGE).limit(PAGE + 1)).all()
    return ListPage(found[:PAGE], page_number(), len(found) > PAGE)
