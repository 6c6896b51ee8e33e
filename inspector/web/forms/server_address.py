"""The field for the server's own address, at set-up and in the settings."""

import re

from flask import request
from wtforms import StringField

from inspector.core.languages import tr, tr_later
from inspector.core.settings import site_root
from inspector.web.forms.base import PostForm, text


def _cleaned(typed: str) -> str:
    if not re.fullmatch(r"https?://[a-z0-9.:\[\]_-]+/?", typed := typed.lower()):
        raise ValueError(
            tr("Give it like https://erosion.example.org, with nothing after the name.")
        )
    try:
        return site_root(typed)
    except ValueError:
        raise ValueError(tr("That is not an address. Check its name and port.")) from None


def address_field() -> StringField:
    hint = tr_later(
        "Links in mail and printed QR codes lead here, so give the address that phones use. "
        "127.0.0.1 and localhost open only on the server itself."
    )
    return text(
        tr_later("The server's address"),
        hint,
        required=True,
        check=_cleaned,
        inputmode="url",
        autocapitalize="none",
    )


def address_in_use() -> str:
    """Guess the address that the browser shows. Behind a proxy, the server sees plain HTTP."""
    secure = f"https://{request.host}"
    return secure if (request.referrer or "").startswith(f"{secure}/") else f"http://{request.host}"


def confirmed_address(form: PostForm) -> str:
    """Return the form's address, asking once if it is not the one that sent the form."""
    url, here = _cleaned(form.data["address"]), request.origin or address_in_use()
    if url != here:
        form.confirm(tr("You are using {here}, but links will lead to {url}.", here=here, url=url))
    return url
