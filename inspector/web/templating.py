"""Jinja filters and globals."""

import re
from collections.abc import MutableMapping
from decimal import Decimal
from functools import cache
from types import BuiltinFunctionType, FunctionType, MethodType
from typing import Any
from urllib.parse import urlencode

from flask import Flask, request, url_for
from flask.templating import Environment
from jinja2 import StrictUndefined
from jinja2.runtime import Context, Macro
from lucide.jinja import lucide
from markupsafe import Markup

from inspector.binder.contents import plan_changes
from inspector.core import formatting
from inspector.duties import paths
from inspector.duties.priority import never_started
from inspector.duties.unknown_rain import stored_gauge_requests
from inspector.logbook.display.entry_names import author_name, name_of, noun_for, numbered
from inspector.logbook.display.paper_periods import paper_periods
from inspector.logbook.display.site_profile import calendar_text, day_name
from inspector.logbook.forms import FORMS, FROM_THE_CITY, QUICK, offered
from inspector.logbook.forms.enforcement import GROUNDS
from inspector.logbook.forms.weather import PERIODS
from inspector.rules.books.listed import tr_listed
from inspector.rules.rain.sources import source_name, via_name
from inspector.rules.site.orders import number_of
from inspector.rules.site.priority_reasons import Concern
from inspector.rules.site.standing import Standing, standing_of_duty
from inspector.web import context
from inspector.web.banners import banners
from inspector.web.companies.context import company, is_manager, position
from inspector.web.forms.repeats import new_form_id
from inspector.web.logbook.next_actions import next_steps
from inspector.web.logbook.phone import script_url
from inspector.web.sites.contacts import directions_url

# The blueprints under each of a site's tabs, by the tab's own page.
TABS = {
    "site.overview": ("site", "site_settings", "site_permits", "duties", "binder", "audit", "lots"),
    "log.entries": ("log", "record", "evidence", "imports", "paper_sheet"),
    "pictures.gallery": ("pictures",),
    "rain.days": ("rain", "gauge_files"),
    "crew.members": ("crew",),
    "plan.viewer": ("plan",),
    "casework.overview": ("casework", "orders", "paper_contacts", "transfers"),
}
# These pages have no form, so page.js refreshes them when the phone's queue has been sent.
LIVE_PAGES = (
    *("home.home", "home.sites", "today.ranked", "site.overview"),
    *("duties.history", "duties.detail", "log.entries", "log.entry"),
)


# The shapes that mark a status, by their Lucide names.
SHAPES = {
    "stop": "octagon-minus",
    "cross": "square-x",
    "warning": "triangle-alert",
    "ring": "circle",
    "drop": "droplet",
    "dash": "minus",
    "query": "circle-question-mark",
}
_FUNCTIONS = {FunctionType, MethodType, BuiltinFunctionType, type(cache(len))}


class _Context(Context):
    def call(self, target: Any, /, *args: Any, **kwargs: Any) -> Any:
        """Call macros and plain functions directly. Jinja's probing was a tenth of a long list."""
        kind = type(target)
        if kind is not Macro and (kind not in _FUNCTIONS or hasattr(target, "jinja_pass_arg")):
            return super().call(target, *args, **kwargs)
        kwargs.pop("_loop_vars", None)
        kwargs.pop("_block_vars", None)
        return target(self.eval_ctx, *args, **kwargs) if kind is Macro else target(*args, **kwargs)


class Templates(Environment):
    context_class = _Context

    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        """Jinja's own ChainMap is copied, slowly, for each template that a page imports."""
        return {**self.globals, **d} if d else self.globals


def install(app: Flask) -> None:
    # Routing takes long, and most of a page's links are the same each time but for the site's id.
    fixed_url = cache(app.url_for)
    app.jinja_env.undefined = StrictUndefined
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters.update(
        author_name=author_name,
        calendar_text=calendar_text,
        day_name=day_name,
        date_as=formatting.date_as,
        inches=lambda amount: formatting.inches(Decimal(str(amount))),
        dollars=lambda amount: formatting.dollars(Decimal(amount)),
        counted=formatting.count,
        full_date=formatting.full_date,
        sentence=formatting.sentence,
        source_name=source_name,
        via_name=via_name,
    )
    app.jinja_env.globals.update(
        Concern=Concern,
        FORMS=FORMS,
        FROM_THE_CITY=FROM_THE_CITY,
        GROUNDS=GROUNDS,
        LIVE_PAGES=LIVE_PAGES,
        PERIODS=PERIODS,
        QUICK=QUICK,
        Standing=Standing,
        application_url=application_url,
        banners=banners,
        can_mail=context.can_mail,
        company=company,
        company_position=position,
        is_manager=is_manager,
        current_tab=current_tab,
        directions_url=directions_url,
        drawn_icon=drawn_icon,
        fixed_url=fixed_url,
        site_url=lambda endpoint, site_id: fixed_url(endpoint, site_id="SITE").replace(
            "SITE", site_id
        ),
        name_of=lambda entry: name_of(entry, context.site_state()),
        new_form_id=new_form_id,
        next_steps=next_steps,
        number_of=number_of,
        numbered=numbered,
        offered=offered,
        entry_url=entry_url,
        site_state=context.site_state,
        installation=context.installation,
        paper_periods=paper_periods,
        plan_changes=plan_changes,
        never_started=lambda site: never_started(site, context.now()),
        noun_for=lambda entry_id: noun_for(
            context.site_state().history.versions_of(entry_id).latest
        ),
        now=context.now,
        page_url=page_url,
        paths=paths,
        script_url=script_url,
        server_address=context.server_address,
        standing_of_duty=standing_of_duty,
        stored_gauge_requests=stored_gauge_requests,
        takes_applications=takes_applications,
        times=lambda zone: formatting.TimeFormatter(zone, context.now()),
        tr_listed=tr_listed,
    )


@cache
def drawn_icon(name: str) -> str:
    drawn = lucide(SHAPES.get(name, name), size=None, **{"class": "icon", "aria-hidden": "true"})
    return Markup(re.sub(r">\s+<", "><", drawn))


def current_tab() -> str | None:
    return next((tab for tab, under in TABS.items() if request.blueprint in under), None)


def page_url(page: int) -> str:
    return f"{request.path}?{urlencode({**request.args.to_dict(), 'page': page})}"


def takes_applications() -> bool:
    return context.actor().has_city and bool(context.rulebooks().desks)


def entry_url(entry_id: str) -> str:
    """Return an entry's URL. It uses the sequence number, because an id may hold any text."""
    seq = next(row.seq for row in context.rows() if row.entry_id == entry_id)
    return url_for("log.entry", site_id=context.site().id, seq=seq)


def application_url() -> str:
    """Return the URL that starts an erosion control permit application for this site."""
    site_id = context.site().id
    return f"{url_for('applications.new')}?{urlencode({'for': site_id, 'permit': 'erosion'})}"
