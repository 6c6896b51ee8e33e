"""The reader's language, and the gettext catalogue that words text in it.

Text is English unless it is made inside `speaking`. A request speaks its reader's language, so
whatever it stores, prints as a legal paper or mails to somebody else must choose its own.
"""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from gettext import GNUTranslations, NullTranslations
from pathlib import Path

ENGLISH = "en"
LANGUAGES = {ENGLISH: "English", "es": "Español"}
LOCALES = Path(__file__).parent.parent / "locales"
current_language: ContextVar[str] = ContextVar("language", default=ENGLISH)


@contextmanager
def speaking(language: str) -> Iterator[None]:
    """Word text in a language for the length of a block, or of a function that it decorates."""
    token = current_language.set(language)
    try:
        yield
    finally:
        current_language.reset(token)


@cache
def catalogue(language: str) -> NullTranslations:
    if language == ENGLISH:
        return NullTranslations()
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    # Compiled here, so that no build step can leave it stale.
    compiled = io.BytesIO()
    with (LOCALES / f"{language}.po").open("rb") as source:
        write_mo(compiled, read_po(source, locale=language))
    compiled.seek(0)
    return GNUTranslations(compiled)


def _filled(text: str, values: dict[str, object]) -> str:
    return text.format(**values) if values else text


def tr(message: str, /, **values: object) -> str:
    """Translate a message, and fill its `{placeholders}`."""
    return _filled(message and catalogue(current_language.get()).gettext(message), values)


def tr_plural(one: str, many: str, number: int, /, **values: object) -> str:
    """Translate the form of a message that fits a number, which fills `{n}`."""
    text = catalogue(current_language.get()).ngettext(one, many, number)
    return text.format(n=f"{number:,}", **values)


def tr_context(context: str, message: str, /, **values: object) -> str:
    """Translate a message whose English has several meanings, such as "Open"."""
    return _filled(catalogue(current_language.get()).pgettext(context, message), values)


def tr_later(message: str) -> str:
    """Put a constant in the catalogue. It stays English until `tr` is given it."""
    return message
