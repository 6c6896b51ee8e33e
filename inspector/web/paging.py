"""Pagination."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from sqlalchemy import bindparam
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


def paged(query: SelectOfScalar[T]) -> SelectOfScalar[T]:
    """Limit a query to a page, so that a busy page can build it once and pass it to `read_page`."""
    return query.offset(bindparam("skipped")).limit(PAGE + 1)


def rows_skipped() -> int:
    return (page_number() - 1) * PAGE


def page_in(found: Sequence[T]) -> ListPage[T]:
    """Return the page in what a `paged` query found."""
    return ListPage(found[:PAGE], page_number(), len(found) > PAGE)


def read_page(query: SelectOfScalar[T], **values: object) -> ListPage[T]:
    return page_in(read().exec(query, params={"skipped": rows_skipped(), **values}).all())


def page_from(query: SelectOfScalar[T]) -> ListPage[T]:
    return read_page(paged(query))
