"""What the server adds to a paper as it is issued: its number, letterhead and wording."""

import re
from collections.abc import Sequence

from sqlmodel import Session, func, select

from inspector.core.languages import ENGLISH, speaking, tr_later
from inspector.logbook.display.entry_names import lapse_in_words
from inspector.models.actor import Actor
from inspector.models.city_settings import CitySettings
from inspector.models.entries import SERVABLE, Demand, Entry, Heading, Paper, StopWork
from inspector.models.statements import insert_once
from inspector.models.tables import Installation, PaperNumber
from inspector.rules.duty import Duty
from inspector.rules.site.orders import number_of
from inspector.rules.site_state import SiteState


def heading_for(
    db: Session, entry: Entry, actor: Actor, state: SiteState, duties: Sequence[Duty]
) -> Heading | None:
    """Return a paper's heading, from the `state` before it. A correction keeps the original's."""
    if not (isinstance(entry, Paper) and actor.staff):
        return None
    heading = draft_heading(db, entry, actor, state, duties)
    if entry.corrects in state.history.first_ids:
        earlier = state.history.versions_of(entry.corrects).latest
        if not (isinstance(earlier, Paper) and earlier.heading):
            return heading
        renewed = {"signer_title", *(["duties"] if duty_keys(earlier) != duty_keys(entry) else [])}
        return earlier.heading.model_copy(update=heading.model_dump(include=renewed))
    if entry.series and entry.corrects is None:
        number = next_number(db, f"{entry.series}-{state.day(min(entry.at, state.now)).year}")
        return heading.model_copy(update={"number": number})
    return heading


@speaking(ENGLISH)
def draft_heading(
    db: Session, paper: Paper, actor: Actor, state: SiteState, duties: Sequence[Duty]
) -> Heading:
    installation, site = Installation.of(db), state.log.site
    city, named, town = installation.city, duty_keys(paper), installation.town_rulebook
    under_town = town is None or town in site.rules_at(state.now).rulebooks
    return Heading(
        city=installation.name,
        letterhead=city.letterhead,
        logo=city.logo,
        site=site.name,
        address=site.address,
        parcel=site.parcel,
        owner=site.owner_name,
        permittee=site.permittee_name,
        signer_title=signer_title(actor, city),
        duties=tuple(lapse_in_words(duty, state) for duty in duties if duty.key in named),
        wording=_wording(paper, city, under_town),
        opens_duty=isinstance(paper, Demand),
    )


def duty_keys(entry: Entry) -> tuple[str, ...]:
    one = getattr(entry, "duty", None)
    return (one,) if one else getattr(entry, "duties", ())


def signer_title(actor: Actor, city: CitySettings) -> str | None:
    if not actor.designee or actor.title == city.director:
        return actor.title
    return "\n".join(filter(None, [actor.title, f"Designee of the {city.director}"]))


def _wording(paper: Paper, city: CitySettings, under_town: bool) -> tuple[tuple[str, str], ...]:
    stops = isinstance(paper, StopWork)
    terms = {
        tr_later("Authority"): city.order_basis if stops and under_town else None,
        tr_later("Ordinance"): city.ordinance,
        tr_later("If you do not comply"): city.waiting_period if stops else None,
        tr_later("Penalties"): city.penalties,
        tr_later("Appeal"): city.appeal,
    }
    return tuple((label, text) for label, text in terms.items() if text and paper.kind in SERVABLE)


def next_number(db: Session, series: str) -> str:
    """Take a series' next number. The primary key settles a race, and a rollback leaves no gap."""
    highest = select(func.max(PaperNumber.serial)).where(PaperNumber.series == series)
    serial = (db.exec(highest).one() or 0) + 1
    while not insert_once(db, PaperNumber(series=series, serial=serial)):
        serial += 1
    return f"{series}-{serial:03}"


def reserve_numbers(db: Session, entries: Sequence[Entry]) -> None:
    """Reserve the numbers of imported or typed-in papers, so that none is given out again."""
    for entry in entries:
        if found := re.fullmatch(r"([A-Z]+-\d{4})-(\d{1,6})", number_of(entry) or "", re.ASCII):
            insert_once(db, PaperNumber(series=found[1], serial=int(found[2])))
