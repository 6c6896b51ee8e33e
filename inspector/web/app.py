"""The app factory."""

import hashlib
from collections.abc import Callable
from datetime import timedelta
from functools import cache, partial

from flask import Flask, session
from flask.sessions import SecureCookieSessionInterface
from flask_compress import Compress
from werkzeug.routing import Rule
from werkzeug.utils import find_modules, import_string

from inspector.core.runtime import Runtime
from inspector.web import access, assets, errors, headers, languages, templating
from inspector.web.assets import PACKAGE
from inspector.web.context import close_reader
from inspector.web.heavy.tickets import Tickets

REQUEST_LIMIT = 2 * 2**20


class _Sha256Sessions(SecureCookieSessionInterface):
    digest_method = staticmethod(hashlib.sha256)  # Flask's own is SHA-1.

    def get_cookie_secure(self, app: Flask) -> bool:
        return super().get_cookie_secure(app) or bool(session.get(access.OVER_HTTPS))


class _Route(Rule):
    """Compiles its URL builder at first use. Compiling all of them was most of `create_app`."""

    def _compile_builder(self, append_unknown: bool = True) -> Callable[..., tuple[str, str]]:
        builder = cache(partial(super()._compile_builder, append_unknown))
        return lambda rule, /, **values: builder()(rule, **values)


class _App(Flask):
    jinja_environment = templating.Templates
    session_interface = _Sha256Sessions()
    url_rule_class = _Route


def create_app(runtime: Runtime) -> Flask:
    # The address of every asset names the version, so that none is ever stale.
    app = _App("inspector", root_path=str(PACKAGE), static_url_path=f"/static/{assets.version()}")
    app.extensions["inspector"] = runtime
    app.extensions["tickets"] = Tickets(runtime)
    https = (runtime.settings.base_url or "").startswith("https:")
    app.config.update(
        FACTORY=create_app,  # A worker's process makes its own app with this.
        SECRET_KEY=runtime.secret_key,
        MAX_CONTENT_LENGTH=REQUEST_LIMIT,
        MAX_FORM_MEMORY_SIZE=REQUEST_LIMIT,
        # The prefix keeps other hosts of the same domain from setting it. It needs HTTPS.
        SESSION_COOKIE_NAME="__Host-inspector" if https else "inspector",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=https,
        # The server ends sessions. The cookie only has to outlast them.
        PERMANENT_SESSION_LIFETIME=timedelta(days=400),
        SESSION_REFRESH_EACH_REQUEST=False,
        SEND_FILE_MAX_AGE_DEFAULT=assets.KEPT_FOR,
        # Flask-Compress prefers zstd, which makes a phone's first load a tenth larger.
        COMPRESS_ALGORITHM=["br", "gzip", "deflate"],
        COMPRESS_ALGORITHM_STREAMING=["br", "deflate"],
        COMPRESS_BR_LEVEL=5,
        COMPRESS_BR_WINDOW=17,  # 128 KB packs our files as well as 4 MB, and is quicker to set up.
        WTF_CSRF_CHECK_DEFAULT=False,  # access._guard checks it, except for bearer tokens.
        WTF_CSRF_TIME_LIMIT=None,
        WTF_CSRF_SSL_STRICT=False,
    )
    app.url_map.merge_slashes = False  # It would redirect, which the API never does.
    Compress(app)
    access.install(app)
    errors.install(app)
    languages.install(app)
    templating.install(app)
    for name in find_modules("inspector.web", recursive=True):
        if blueprint := getattr(import_string(name), "blueprint", None):
            app.register_blueprint(blueprint)
    app.after_request(headers.secure)
    app.teardown_request(close_reader)
    return app
