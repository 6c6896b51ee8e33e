"""Access tokens for the mail server, by OAuth's client credentials grant (RFC 6749, 4.4)."""

import ssl
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from urllib.parse import urlsplit

import truststore
from pydantic import BaseModel, Field, ValidationError

from inspector.core.formatting import one_line
from inspector.core.runtime import utc_now
from inspector.core.settings import LOOPBACK, Settings
from inspector.notify.channels.base import ChannelDown

TIMEOUT = 20
RENEW_EARLY = timedelta(minutes=2)
REQUIRED = ("smtp_token_url", "smtp_client_id", "smtp_client_secret")


class _Grant(BaseModel):
    access_token: str = Field(pattern=r"^[!-~]+$")
    expires_in: int = Field(default=0, ge=0, le=10**9)


class _Refusal(BaseModel):
    error: str
    error_description: str = ""


@dataclass(frozen=True)
class OAuthClient:
    token_url: str
    client_id: str
    secret: str = field(repr=False)
    scope: str

    @classmethod
    def of(cls, settings: Settings) -> "OAuthClient | None":
        url, name, secret = (getattr(settings, setting) for setting in REQUIRED)
        if not (url or name or secret):
            return None
        for setting in (*REQUIRED, "mail_from"):
            if not getattr(settings, setting):
                raise ChannelDown(f"OAuth for mail also needs INSPECTOR_{setting.upper()}.")
        return cls(url, name, secret.get_secret_value(), settings.smtp_scope)

    def token(self) -> str:
        now = utc_now()
        if (kept := _tokens.get(self)) and kept.since <= now < kept.until:
            return kept.token
        grant = self._request()
        until = now + timedelta(seconds=grant.expires_in) - RENEW_EARLY
        _tokens[self] = _Kept(grant.access_token, now, until)
        return grant.access_token

    def forget_token(self) -> None:
        _tokens.pop(self, None)

    def _request(self) -> _Grant:
        import httpx

        form = {
            "grant_type": "client_credentials",
            "client_id": self.client_id,
            "client_secret": self.secret,
            "scope": self.scope,
        }
        try:
            reply = httpx.post(
                self.token_url,
                data=form,
                timeout=TIMEOUT,
                trust_env=urlsplit(self.token_url).hostname not in LOOPBACK,
                verify=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            )
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            cause = f"{type(error).__name__}: {error}"
            raise ChannelDown(f"The token server did not answer ({cause}).") from None
        with suppress(ValidationError):
            return _Grant.model_validate_json(reply.content)
        said = "Check INSPECTOR_SMTP_TOKEN_URL."
        with suppress(ValidationError):
            refusal = _Refusal.model_validate_json(reply.content)
            said = (refusal.error_description or refusal.error).replace(self.secret, "[secret]")
        raise ChannelDown(
            f"The token server answered {reply.status_code}, with no token. {one_line(said, 300)}"
        )


@dataclass(frozen=True)
class _Kept:
    token: str = field(repr=False)
    since: datetime
    until: datetime


# In memory only, so that no backup holds a token.
_tokens: dict[OAuthClient, _Kept] = {}
