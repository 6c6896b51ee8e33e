"""Chooses each request's language, and lets people choose their own."""

from collections.abc import Callable
from functools import cache
from typing import Any

from flask import Flask, Response, after_this_request, current_app, request
from markupsafe import Markup, escape

from inspector.core import languages
from inspector.core.languages import ENGLISH, LANGUAGES, current_language
from inspector.duties.rulebooks import rulebooks
from inspector.models.tables import User
from inspector.rules.books.translating import installed_files, tr_book
from inspector.web import context

COOKIE = "language"
# In the session: a choice made while signed out, which the next sign-in keeps for the account.
JUST_CHOSEN = "language"


def browser_language() -> str:
    """Return the language that was chosen in this browser, or else the one that it asks for."""
    chosen = request.cookies.get(COOKIE, "")
    if chosen in LANGUAGES:
        return chosen
    asked = (tag.partition("-")[0].lower() for tag, quality in request.accept_languages if quality)
    return next((language for language in asked if language in LANGUAGES), ENGLISH)


def remember_in_browser(language: str) -> None:
    config = current_app.config

    @after_this_request
    def set_cookie(response: Response) -> Response:
        response.set_cookie(
            COOKIE,
            language,
            max_age=config["PERMANENT_SESSION_LIFETIME"],
            secure=config["SESSION_COOKIE_SECURE"],
            samesite="Lax",
        )
        return response


def use_language(user: User | None) -> None:
    """Word the rest of this request for its reader. The city's side is English."""
    installed_files.set(cache(lambda: rulebooks(context.read()).files))
    if user and (user.role == "city" or request.path.startswith("/admin/")):
        current_language.set(ENGLISH)
    else:
        current_language.set((user and user.language) or browser_language())


def install(app: Flask) -> None:
    app.teardown_request(_reset)
    app.jinja_env.globals.update(
        LANGUAGES=LANGUAGES,
        language=current_language.get,
        tr=_for_templates(languages.tr),
        tr_book=tr_book,
        tr_context=_for_templates(languages.tr_context),
        tr_later=languages.tr_later,
        tr_plural=_for_templates(languages.tr_plural),
    )


def _reset(_error: BaseException | None) -> None:
    current_language.set(ENGLISH)
    installed_files.set(tuple)


def _for_templates(translate: Callable[..., str]) -> Callable[..., str]:
    """Let a value be markup, such as a link, while the message and other values stay text."""

    def translated(*message: Any, **values: Any) -> str:
        if not (values and any(isinstance(value, Markup) for value in values.values())):
            return translate(*message, **values)
        with_placeholders = translate(*message, **{name: f"{{{name}}}" for name in values})
        return escape(with_placeholders).format(**values)

    return translated
