"""Reads and sets the cookie of `accounts.devices`. Signing out leaves it in place."""

from flask import Response, after_this_request, current_app, request

from inspector.accounts.devices import Device
from inspector.models.tables import User


def _name() -> str:
    return f"{current_app.config['SESSION_COOKIE_NAME']}_device"


def this_device() -> Device:
    cookie = request.cookies.get(_name(), "")
    return Device(request.remote_addr or "", cookie, current_app.config["SECRET_KEY"])


def remember_device(user: User, session_secret: str) -> None:
    config, cookie = current_app.config, this_device().cookie_with(user, session_secret)

    @after_this_request
    def set_cookie(response: Response) -> Response:
        response.set_cookie(
            _name(),
            cookie,
            max_age=config["PERMANENT_SESSION_LIFETIME"],
            secure=current_app.session_interface.get_cookie_secure(current_app),
            httponly=True,
            samesite="Lax",
        )
        return response
