"""The base class and field types of server-rendered forms, and their error handling."""

import json
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any, cast

from flask import render_template, request
from flask.typing import ResponseReturnValue
from markupsafe import Markup
from pydantic import TypeAdapter
from pydantic import ValidationError as Unreadable
from sqlmodel import Session
from wtforms import (
    BooleanField,
    Field,
    Form,
    HiddenField,
    PasswordField,
    SelectChoice,
    StringField,
    TextAreaField,
    ValidationError,
)
from wtforms.i18n import get_translations
from wtforms.meta import DefaultMeta
from wtforms.validators import DataRequired, Regexp
from wtforms.widgets import Select

from inspector.accounts.passwords import LONGEST, SHORTEST
from inspector.core.errors import FieldError, Forbidden, Invalid, Throttled
from inspector.core.formatting import one_line
from inspector.core.languages import ENGLISH, current_language, tr, tr_later
from inspector.models.values import NAME_LIMIT, NOTE_LIMIT, clean_email, public_email, storable
from inspector.web.context import write

REQUIRED = DataRequired(tr_later("This is required."))
_SNAPSHOT = TypeAdapter(dict[str, str])


@cache
def _wtforms_catalogue(language: str) -> Any:
    return get_translations([language])


class _TranslatedSelect(Select):
    @classmethod
    def render_option(cls, choice: Any, **attributes: Any) -> Markup:
        return super().render_option(choice._replace(label=tr(choice.label)), **attributes)


class PostForm(Form):
    """A form that is filled from the request on a POST. `web.access` has checked its CSRF token.

    Mark its labels, hints, choices and messages with `tr_later`. They are translated when shown.
    A hint that holds a figure is `worded_later`.
    """

    class Meta(DefaultMeta):
        def get_translations(self, form: Any) -> Any:
            language = current_language.get()
            return None if language == ENGLISH else _wtforms_catalogue(language)

        def bind_field(self, form: Any, unbound_field: Any, options: Any) -> Any:
            field = super().bind_field(form, unbound_field, options)
            if callable(field.description):
                field.description = field.description()
            if type(field.widget) is Select:
                field.widget = _TranslatedSelect(field.widget.multiple)
            return field

    def __init__(self, **initial: Any) -> None:
        self.questions: tuple[str, ...] = ()
        self.opened_with = ""
        if request.method == "POST":
            super().__init__(request.form)
        else:
            super().__init__(data=initial)

    def is_valid_post(self) -> bool:
        return request.method == "POST" and self.validate() and not self._lost_a_file()

    def _lost_a_file(self) -> bool:
        """Refuse, once, a form that no longer has the optional file that its last try had."""
        lost = [name for name in request.form.getlist("was_chosen") if not request.files.get(name)]
        for name in lost:
            self.refuse(FieldError(name, tr("Choose the file again, or send this without it.")))
        return bool(lost)

    @property
    def is_from_a_page(self) -> bool:
        """False for a script, which was never shown this form's questions."""
        return request.method != "POST" or "form_id" in request.form

    def given(self, *names: str) -> dict[str, Any]:
        """Return the named fields' values, with None for those left empty."""
        return {name: self[name].data or None for name in names}

    def confirm(self, *questions: str) -> None:
        """Ask once about unlikely input. Raises Invalid until each question's box is ticked.

        A box's value is its question, so a changed figure is asked about again.
        """
        self.questions += questions
        if set(questions) - set(request.form.getlist("confirmed")):
            raise Invalid.field(
                "", tr("Check this first. Change it, or confirm it and send again.")
            )

    def watch(self, values: Mapping[str, Any], notes: Mapping[str, str] | None = None) -> None:
        """Embed a snapshot of the stored values in the page, for `check_unchanged`.

        `values` are keyed by field name. `notes`, keyed by label, are other stored values that
        saving would overwrite.
        """
        self.opened_with = request.form.get("opened_with") or json.dumps(
            self._snapshot(values, notes)
        )

    def check_unchanged(
        self, values: Mapping[str, Any], notes: Mapping[str, str] | None = None
    ) -> None:
        """Raise Invalid if saving would undo a change made since the page was opened.

        Call it under the lock, with what is stored now. The refused form keeps what was typed,
        and takes the new values of the fields that were left alone, so it can be sent again.
        """
        stored, typed = self._snapshot(values, notes), self._snapshot(self.data, None)
        self.opened_with = json.dumps(stored)
        try:
            opened = _SNAPSHOT.validate_json(request.form.get("opened_with") or "{}")
        except Unreadable:
            raise Invalid.field(
                "", tr("This page was out of date. Check it and send again.")
            ) from None
        faults = []
        for name, value in stored.items():
            if value in (opened.get(name, value), typed.get(name)):
                continue
            message = _change_in_words(self._fields.get(name), name, value)
            if typed.get(name) == opened[name]:
                self[name].data = values[name]
            elif name in self:
                message += " " + tr("Yours would replace that.")
            faults.append(FieldError("", message))
        if faults:
            raise Invalid(
                [*faults, FieldError("", tr("What you typed is kept. Check it and send again."))]
            )

    def _snapshot(
        self, values: Mapping[str, Any], notes: Mapping[str, str] | None
    ) -> dict[str, str]:
        shown = {name: _as_text(self[name], values[name]) for name in values if name in self}
        return shown | dict(notes or {})

    def refuse(self, fault: FieldError) -> None:
        field = self._fields.get(fault.field)
        if field is None:
            self.form_errors = [*self.form_errors, fault.message]
        else:
            field.errors = [*field.errors, fault.message]


def _change_in_words(field: Field | None, name: str, value: str) -> str:
    label = tr(name if field is None else str(field.label.text))
    if not value:
        return tr("{label} was changed to nothing after you opened this page.", label=label)
    if isinstance(field, BooleanField):
        value = tr("yes") if value == "yes" else tr("no")
    return tr(
        "{label} was changed to “{value}” after you opened this page.",
        label=label,
        value=one_line(value),
    )


def _as_text(field: Field, value: Any) -> str:
    if isinstance(field, BooleanField):
        return "yes" if value else "no"
    if isinstance(value, list | tuple):
        return ", ".join(sorted(value))
    return str(value or "").replace("\r\n", "\n").strip()


def worded_later(hint: Callable[[], str]) -> str:
    """Pass a function off as a field's hint. `PostForm` calls it in its reader's language."""
    return cast(str, hint)


def choices(words: Mapping[str, str]) -> list[SelectChoice]:
    return [SelectChoice(key, label) for key, label in words.items()]


def checked_by(check: Callable[[str], object]) -> Callable[[Any, Field], None]:
    """Make a validator from a function that raises ValueError. Empty fields pass."""

    def validator(_form: Any, field: Field) -> None:
        try:
            if field.data:
                check(field.data)
        except ValueError as error:
            raise ValidationError(str(error)) from None

    return validator


def _at_most(limit: int) -> Callable[[Any, Field], None]:
    def validator(_form: Any, field: Field) -> None:
        if len(field.data or "") > limit:
            raise ValidationError(tr("Use at most {limit:,} characters.", limit=limit))

    return validator


def text(
    label: str,
    hint: str = "",
    *,
    required: bool = False,
    check: Callable[[str], object] = storable,
    limit: int = NAME_LIMIT,
    **attributes: str,
) -> StringField:
    return StringField(
        label,
        [*([REQUIRED] if required else []), _at_most(limit), checked_by(check)],
        filters=[lambda typed: (typed or "").strip()],
        description=hint,
        render_kw=attributes,
    )


def prose(
    label: str, hint: str = "", *, required: bool = False, limit: int = NOTE_LIMIT
) -> TextAreaField:
    return TextAreaField(
        label,
        [*([REQUIRED] if required else []), _at_most(limit), checked_by(storable)],
        filters=[lambda typed: (typed or "").replace("\r\n", "\n").strip()],
        description=hint,
        render_kw={"rows": 3},
    )


def once() -> HiddenField:
    """Return a hidden field with the new record's id, so that a resubmission adds nothing."""
    return HiddenField(
        tr_later("Form"),
        [Regexp(r"[0-9a-f]{32}\Z", message=tr_later("Reload the page."))],
        default=lambda: uuid.uuid4().hex,
    )


def uploads(name: str) -> list[bytes]:
    return [sent.read() for sent in request.files.getlist(name) if sent.filename]


def email(label: str, hint: str = "", *, required: bool = False, **attributes: str) -> StringField:
    keyboard = {"inputmode": "email", "autocapitalize": "none", "spellcheck": "false"}
    check = clean_email if attributes.get("autocomplete") == "username" else public_email
    return text(label, hint, required=required, check=check, limit=254, **keyboard, **attributes)


def password(label: str) -> PasswordField:
    return PasswordField(label, [REQUIRED], render_kw={"autocomplete": "current-password"})


def new_password(label: str) -> PasswordField:
    def length(_form: Any, field: Field) -> None:
        if not SHORTEST <= len(field.data) <= LONGEST:
            raise ValidationError(
                tr("Use {least} to {most} characters.", least=SHORTEST, most=LONGEST)
            )

    def hint() -> str:
        return tr(
            "At least {least} characters. A few words are easy to type on a phone.", least=SHORTEST
        )

    attributes = {"autocomplete": "new-password"}
    return PasswordField(
        label, [REQUIRED, length], description=worded_later(hint), render_kw=attributes
    )


@contextmanager
def refusals_on(form: PostForm) -> Iterator[None]:
    """Catch user errors in the block, and show them on the form, which keeps what was typed."""
    try:
        yield
    except Invalid as error:
        for fault in error.faults:
            form.refuse(fault)
    except (Forbidden, Throttled) as error:
        form.refuse(FieldError("", str(error)))


@contextmanager
def saving(form: PostForm) -> Iterator[Session]:
    with refusals_on(form), write() as db:
        yield db


def form_page(template: str, form: PostForm, **values: Any) -> ResponseReturnValue:
    return render_template(template, form=form, **values), 422 if form.errors else 200
