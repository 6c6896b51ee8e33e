"""What every template can use."""

from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import urlencode

from flask import Flask, current_app, g, request, url_for
from jinja2 import StrictUndefined
from sqlmodel import col, select

from inspector.duties import paths
from inspector.duties.health import stalled_jobs
from inspector.enforcement.orders import GROUNDS
from inspector.models.tables import Installation, Message, Site
from inspector.rules import wording
from inspector.rules.clocks.inspections import source_name
from inspector.rules.practices import catalogue
from inspector.rules.standing import Standing, standing_of_duty
from inspector.web import assets, context
from inspector.web.field.forms import FORMS, QUICK

START_EXPECTED_WITHIN = timedelta(days=14)


@dataclass(frozen=True)
class Banner:
    text: str
    link: str | None = None


def install(app: Flask) -> None:
    app.jinja_env.undefined = StrictUndefined
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters.update(
        inches=wording.inches,
        counted=wording.count,
        full_date=wording.full_date,
        source_name=source_name,
    )
    app.jinja_env.globals.update(
        FORMS=FORMS,
        GROUNDS=GROUNDS,
        QUICK=QUICK,
        Standing=Standing,
        banners=banners,
        catalogue=catalogue(),
        entry_url=entry_url,
        facts=context.facts,
        installation=lambda: Installation.of(context.read()),
        never_started=never_started,
        now=context.now,
        page_url=page_url,
        paths=paths,
        script_url=lambda name: url_for("phone.script", version=assets.version(), name=name),
        standing_of_duty=standing_of_duty,
        times=lambda zone: wording.Times(zone, context.now()),
    )


def page_url(page: int) -> str:
    kept = {name: request.args[name] for name in ("q", "standing") if request.args.get(name)}
    return f"{request.path}?{urlencode({**kept, 'page': page})}"


def entry_url(entry_id: str) -> str:
    """By its number in the log, because an id may hold any text."""
    seq = next(row.seq for row in context.rows() if row.entry_id == entry_id)
    return url_for("log.entry", site_id=context.site().id, seq=seq)


def never_started(site: Site) -> bool:
    """Permitted long ago with no start of work on record, so that none of its clocks run."""
    if site.permitted_at is None or site.watch_start or site.closed_at:
        return False
    return context.now() - site.permitted_at > START_EXPECTED_WITHIN


def banners() -> list[Banner]:
    """What is wrong with the server itself."""
    db, status = context.read(), url_for("admin.status") if g.actor.admin else None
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
    return found
