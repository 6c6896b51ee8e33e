"""The one flow for bringing a table in: upload, show how it is read, and store what was shown."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Generic, Protocol, TypeVar
from urllib.parse import urlencode

from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlmodel import Session
from werkzeug.datastructures import MultiDict

from inspector.core import quotas
from inspector.core.errors import Conflict, FieldError, Invalid, Question, TooLarge
from inspector.core.formatting import one_line
from inspector.core.languages import tr, tr_later
from inspector.imports.remembered import recall, remember
from inspector.imports.staging import staged
from inspector.models.tables import Site
from inspector.tabular.roles import SKIP, Role
from inspector.tabular.table import Table
from inspector.web.context import actor, locked_site, query_text, read, runtime, write
from inspector.web.forms.base import form_page, refusals_on
from inspector.web.forms.table_upload import TableForm
from inspector.web.heavy.handing_off import UNFINISHED, in_worker

NOT_ANSWERS = ("csrf_token", "form_id", "name", "previewed", "again", UNFINISHED)
CHANGED = tr_later(
    "Nothing was saved: a choice or the log has changed since the preview. Check it again."
)


class Plan(Protocol):
    """What an import would store. `shown` is equal for two plans that would store the same."""

    @property
    def is_empty(self) -> bool: ...

    def shown(self) -> object: ...


P = TypeVar("P", bound=Plan)


@dataclass(frozen=True)
class Importer(Generic[P]):
    name: str
    template: str
    roles: Mapping[str, Role]
    plan: Callable[[Table, str], P]  # Given the table and its file's digest.
    store: Callable[[P, bytes], str | None]  # Returns the next page, or None for the preview.
    spare: Callable[[], Mapping[str, str]] = lambda: {SKIP: tr_later("Not read")}

    def choose(self, endpoint: str) -> ResponseReturnValue:
        form = TableForm()
        if form.is_valid_post():
            with refusals_on(form):
                digest, name = form.stage()
                return redirect(
                    url_for(endpoint, **request.view_args or {}, sha256=digest, name=name)
                )
        return form_page(self.template, form, plan=None, used_up=_used_up())

    def check(self, digest: str) -> ResponseReturnValue:
        """Show the preview, or store it. The answers so far are in the query string."""
        return in_worker(lambda: self._check(digest))

    def _check(self, digest: str) -> ResponseReturnValue:
        data = staged(runtime().store, actor().id, digest)
        answers = _answers(request.form if "previewed" in request.form else request.args)
        preview = f"{request.path}?{urlencode({'name': file_name(), **answers})}"
        if "again" in request.form:
            return redirect(preview)
        try:
            return self._respond(data, digest, answers, preview)
        except Conflict:  # A second tap, or any other entry, came in while the file was read.
            read().rollback()
            return self._respond(data, digest, answers, preview)

    def _respond(
        self, data: bytes, digest: str, answers: Mapping[str, str], preview: str
    ) -> ResponseReturnValue:
        table = plan = refusal = None
        remembered = partial(recall, read(), actor().id, self.name)
        try:
            table = Table(data, self.roles, answers, remembered, self.spare())
            plan = self.plan(table, digest)
        except Question:
            pass  # The table's choices hold every open question.
        except (Invalid, TooLarge) as error:
            refusal = error.reason
        previewed = hashlib.sha256(repr(plan and plan.shown()).encode()).hexdigest()
        if request.method != "POST" or not (table and plan):
            shown = {"table": table, "plan": plan, "refusal": refusal, "answers": answers}
            notes = {"used_up": _used_up(), "unfinished": UNFINISHED in request.args}
            page = render_template(self.template, previewed=previewed, **shown, **notes)
            return page, 422 if refusal or request.method == "POST" else 200
        if not plan.is_empty and request.form.get("previewed", previewed) != previewed:
            flash(tr(CHANGED), "warn")
            return redirect(preview)
        with write() as db:  # A small workbook may hold a great many rows.
            quotas.spend(db, quotas.current.get(), "imports")
        onward = self.store(plan, data)
        with write() as db:
            remember(db, actor().id, self.name, table)
        return redirect(onward or preview)


def _used_up() -> str | None:
    return quotas.warning_if_used_up(read(), actor().id, "imports")


def _answers(sent: "MultiDict[str, str]") -> dict[str, str]:
    filled = ((topic, text) for topic, text in sent.items(multi=True) if text.strip())
    texts = {topic: text.replace("\0", "").strip()[:300] for topic, text in filled}
    return {topic: text for topic, text in texts.items() if text and topic not in NOT_ANSWERS}


def file_name() -> str:
    return one_line(query_text("name")) or tr("The file")


def unchanged_site(db: Session, head: str) -> Site:
    """Lock the site, and refuse if its log has grown since the plan was made."""
    if (site := locked_site(db)).head != head:
        raise Conflict([FieldError("", tr(CHANGED))])
    return site
