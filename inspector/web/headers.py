"""The headers that every reply carries."""

from flask import Response, current_app


def policy(images: str = "") -> str:
    """`images` names more places that a page may load pictures from."""
    return (
        "default-src 'none'; script-src 'self'; style-src 'self'; "
        f"img-src 'self' blob: {images}".rstrip()
        + "; connect-src 'self'; frame-src 'self'; "
        "form-action 'self'; manifest-src 'self'; worker-src 'self'; base-uri 'none'; "
        "object-src 'none'; frame-ancestors 'none'"
    )


HEADERS = {
    "Content-Security-Policy": policy(),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Permissions-Policy": "geolocation=(self), camera=(self), microphone=()",
    "X-Robots-Tag": "noindex, nofollow",
    "Cache-Control": "no-store",
}
# Browsers heed these over HTTPS alone.
HTTPS_HEADERS = {
    **HEADERS,
    "Strict-Transport-Security": "max-age=31536000; includeSubDomains",
    "Cross-Origin-Opener-Policy": "same-origin",
}
# For bytes that someone sent: should a browser take them for a page, it is one with no powers.
INERT = "default-src 'none'; base-uri 'none'; object-src 'none'; frame-ancestors 'none'; sandbox"


def secure(response: Response) -> Response:
    https = current_app.config["SESSION_COOKIE_SECURE"]
    for name, value in (HTTPS_HEADERS if https else HEADERS).items():
        response.headers.setdefault(name, value)
    return response
