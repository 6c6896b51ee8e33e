"""What every template can use."""

from dataclasses import dataclass
from decimal import Decimal
from urllib.parse import urlencode

from flask import Flask, current_app, g, request, url_for
from jinja2 import StrictUndefined
from sqlmodel import col, select

from inspector.chronicle.names import noun_for, numbered
from inspector.chronicle.profile import calendar_text
from inspector.duties import paths
from inspector.duties.health import stalled_jobs
from inspector.forms import FORMS, QUICK, offered
from inspector.forms.enforcement import GROUNDS
from inspector.models.tables import FeedState, Message, Site
from inspector.rain.silence import TOO_LONG, is_silent
from inspector.rules import wording
from inspector.rules.attention import START_EXPECTED_WITHIN, Concern
from inspector.rules.practices import catalogue
from inspector.rules.rulebook import CITY_BOOK, Rulebook
from inspector.rules.sources import source_name
from inspector.rules.standing import Standing, standing_of_duty
from inspector.web import assets, context
from inspector.web.steps import next_steps

# The blueprints under each of a site's tabs.
TABS = {
    "Now": ("site", "site_settings"),
    "Duties": ("duties",),
    "Log": ("log", "record", "evidence", "imports"),
    "Rain": ("rain", "rain_files"),
    "Crew": ("crew",),
    "Plan": ("plan",),
    "City": ("casework", "orders"),
}


@dataclass(frozen=True)
class Banner:
    text: str
    link: str | None = None


def install(app: Flask) -> None:
    app.jinja_env.undefined = StrictUndefined
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters.update(
        calendar_text=calendar_text,
        inches=lambda amount: wording.inches(Decimal(str(amount))),
        dollars=lambda amount: wording.dollars(Decimal(amount)),
        counted=wording.count,
        full_date=wording.full_date,
        sentence=wording.sentence,
        source_name=source_name,
    )
    app.jinja_env.globals.update(
        Concern=Concern,
        FORMS=FORMS,
        GROUNDS=GROUNDS,
        QUICK=QUICK,
        Standing=Standing,
        application_url=application_url,
        banners=banners,
        book_title=book_title,
        current_tab=current_tab,
        next_steps=next_steps,
        numbered=numbered,
        offered=offered,
        catalogue=catalogue(),
        entry_url=entry_url,
        facts=context.facts,
        installation=context.installation,
        never_started=never_started,
        noun_for=lambda entry_id: noun_for(context.facts().history.thread(entry_id).latest),
        now=context.now,
        page_url=page_url,
        paths=paths,
        script_url=lambda name: url_for("phone.script", version=assets.version(), name=name),
        standing_of_duty=standing_of_duty,
        times=lambda zone: wording.Times(zone, context.now()),
    )


def current_tab() -> str | None:
    return next((tab for tab, under in TABS.items() if request.blueprint in under), None)


def page_url(page: int) -> str:
    return f"{request.path}?{urlencode({**request.args.to_dict(), 'page': page})}"


def book_title(book: Rulebook) -> str:
    own = context.installation().city.rulebook_title
    return own if own and book.id == CITY_BOOK else book.title


def entry_url(entry_id: str) -> str:
    """By its number in the log, because an id may hold any text."""
    seq = next(row.seq for row in context.rows() if row.entry_id == entry_id)
    return url_for("log.entry", site_id=context.site().id, seq=seq)


def application_url() -> str:
    """Starts an application for this site's erosion control permit."""
    site_id = context.site().id
    return f"{url_for('applications.new')}?{urlencode({'for': site_id, 'permit': 'erosion'})}"


def never_started(site: Site) -> bool:
    """Permitted long ago with no start of work on record, so that none of its clocks run."""
    if site.permitted_at is None or site.watch_start or site.closed_at:
        return False
    return context.now() - site.permitted_at > START_EXPECTED_WITHIN


def banners() -> list[Banner]:
    """What is wrong with the server itself."""
    db, status = context.read(), url_for("operations.status") if g.actor.admin else None
    found = []
    if stalled_jobs(db, context.now()):
        text = "The background jobs are not running: rain is not read and reminders are not sent."
        found.append(Banner(text, status))
    if g.actor.admin:
        if not context.runtime().settings.smtp_url and not current_app.config.get("DEMO"):
            found.append(Banner("No mail server is set, so mail is waiting in the outbox.", status))
        failing = col(Message.state).in_(["waiting", "refused"]) & col(Message.error).is_not(None)
        if db.exec(select(Message.id).where(failing).limit(1)).first():
            found.append(Banner("Some mail could not be delivered.", status))
        if db.exec(select(Site.id).where(col(Site.sweep_error).is_not(None)).limit(1)).first():
            found.append(Banner("A site's deadlines could not be checked.", status))
        lately = col(FeedState.tried) > context.now() - TOO_LONG
        if any(is_silent(state) for state in db.exec(select(FeedState).where(lately))):
            found.append(Banner("A rain feed has been silent for six hours or more.", status))
    return found
