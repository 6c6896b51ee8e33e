"""Chooses the town's own rulebook: the one that ships, a copy to edit, another, or none."""

import re
from datetime import datetime
from typing import Any

import tomlkit
from sqlmodel import Session, select

from inspector.accounts.city_settings import change_city, record_change
from inspector.core.errors import Invalid
from inspector.core.languages import tr
from inspector.duties.rulebooks import rulebooks
from inspector.logbook.search import searchable
from inspector.models.actor import Actor
from inspector.models.tables import Application, Installation
from inspector.rulebooks.editions import add_file
from inspector.rules.books.loader import CASES, book_of, sample_town
from inspector.rules.books.translating import tr_book

COPY, NONE = "+copy", "+none"  # No rulebook's id has a plus sign.
UNCHECKED = "Copied from a sample, and not yet checked"


def town_options(db: Session, now: datetime) -> dict[str, str]:
    sample, books = sample_town().book, rulebooks(db).books(now).values()
    added = {book.id: book.name for book in books if book.level == "town" and not book.every_site}
    # A copy's first edition keeps the mark, whatever was edited since.
    firsts = (book_of(editions[0]) for editions in rulebooks(db).library.by_book.values())
    has_copy = any(book.source == UNCHECKED for book in firsts)
    return {
        sample.id: tr_book(sample.name),
        **added,
        **({} if has_copy else {COPY: tr("Another town's: start with a copy, and edit it")}),
        NONE: tr("None: only state or federal permits"),
    }


def choose_town_rulebook(db: Session, actor: Actor, option: str, now: datetime) -> None:
    installation = Installation.locked(db)
    if option == (installation.town_rulebook or NONE):
        return
    if db.exec(select(Application.id).limit(1)).first():
        raise Invalid.field(
            "", "Applications were made under the present rulebook. Edit it instead."
        )
    old = rulebooks(db).books(now).get(installation.town_rulebook or "")
    if option == COPY:
        # A contractor's installation bears the company's name, and the permit is not the company's.
        town = installation.name if installation.has_city else "The town"
        option = _free_id(db, town.removeprefix("The "))
        add_file(db, copy_of_sample(option, town), actor.name, now)
    installation.town_rulebook = None if option == NONE else option
    new = rulebooks(db).books(now).get(option)
    record_change(db, actor.name, f"the town's rulebook: {new.name if new else 'none'}", now)
    if installation.city.order_basis == (old and old.order_basis):  # Unless an admin wrote it.
        basis = {"order_basis": new and new.order_basis}
        change_city(db, actor, basis, "the authority for a stop-work order", now)


def _free_id(db: Session, town: str) -> str:
    words = re.findall("[a-z0-9]+", searchable(town))
    stem = "-".join(words[words.index("of") + 1 :] if "of" in words[:-1] else words)[:30] or "town"
    names = (stem, *(f"{stem}-{number}" for number in range(2, 1000)))
    return next(name for name in names if name not in rulebooks(db).library.by_book)


def copy_of_sample(book_id: str, town: str) -> str:
    """Copy the shipped town's rules and checklist, so that none passes for this town's law."""
    sample, town = sample_town().data, town[:150]
    rules: dict[str, dict[str, Any]] = {
        name: {key: rule[key] for key in rule if key != "figures"} | {"citation": UNCHECKED}
        for name, rule in sample["rules"].items()
    }
    for name, rule in sample["rules"].items():
        for key, figure in rule.get("figures", {}).items():
            assumed = tomlkit.inline_table()
            assumed.update(
                value=figure["value"] if isinstance(figure, dict) else figure, assumed=True
            )
            rules[name].setdefault("figures", {})[key] = assumed
    copy: dict[str, Any] = {
        "id": book_id,
        "title": f"{town}: erosion control rules",
        "name": f"{town}'s permit",
        "level": "town",
        "source": UNCHECKED,
        "edition": "First",
        "rules": rules,
    }
    for part in ("controls", "checks"):
        copy[part] = {
            key: {name: item[name] for name in item if name not in ("source", "maintain")}
            for key, item in sample[part].items()
        }
    return tomlkit.dumps(copy | {CASES: sample[CASES]})
