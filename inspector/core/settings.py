"""The `INSPECTOR_*` settings."""

import os
import re
import secrets
import tempfile
from contextlib import suppress
from email.utils import parseaddr
from importlib.util import find_spec
from pathlib import Path
from typing import ClassVar, Literal
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from inspector.core.errors import UserError
from inspector.core.proxies import proxy_networks

SMTP_PORTS = {"smtp": 25, "smtp+starttls": 587, "smtps": 465, "smtp+insecure": 25}
SQLITE_FILE = "inspector.sqlite3"
SHORTEST_KEY = 32
MRMS_BUCKET = "https://noaa-mrms-pds.s3.amazonaws.com"
LOOPBACK = ("127.0.0.1", "::1", "localhost")


def _address(url: str, schemes: tuple[str, ...]) -> str:
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in schemes and parts.hostname and parts.port != 0 and url.isprintable():
            return url.rstrip("/")
    raise ValueError(f"give an address that starts with {' or '.join(f'{s}://' for s in schemes)}")


def site_root(url: str) -> str:
    """Validate the address that people reach the server at."""
    url = _address(url, ("https", "http"))
    if any(urlsplit(url)[2:]):
        raise ValueError("give the host alone, with no path, like https://erosion.example.org")
    return url


def tile_template(url: str) -> str:
    """Validate a map tile URL. Its host must be plain, as it goes into the CSP header."""
    plain = re.fullmatch(r"https?://(\{s\}\.)?[A-Za-z0-9.-]+(:\d{1,5})?/[!-~]+", url)
    names = set(re.findall(r"\{([^}]*)\}", url))
    if not plain or not {"z", "x", "y"} <= names <= set("zxysr"):
        raise ValueError("give a tile address like https://tiles.example.org/{z}/{x}/{y}.png")
    return url


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="INSPECTOR_", env_ignore_empty=True, frozen=True)
    # The demo queues pushes and texts, and sends none.
    reaches_phones: ClassVar[bool] = True

    data: Path = Field(default_factory=lambda: user_data_path("erosion-inspector", appauthor=False))
    database_url: str | None = None
    photos_url: str | None = None
    base_url: str | None = None
    smtp_url: str | None = None
    smtp_token_url: str | None = None
    smtp_client_id: str | None = None
    smtp_client_secret: SecretStr | None = None
    smtp_scope: str = "https://outlook.office365.com/.default"
    mail_from: str | None = None
    text_url: SecretStr | None = None
    text_prefixes: str = "+1"
    mrms_url: str | None = None
    iem_url: str = "https://mesonet.agron.iastate.edu"
    nws_url: str = "https://api.weather.gov"
    tiles_url: str | None = None
    trusted_proxy: str = "127.0.0.1,::1"
    secret_key: SecretStr | None = None
    log_level: Literal["info", "warning", "error"] = "info"

    @field_validator("data")
    @classmethod
    def _absolute(cls, folder: Path) -> Path:
        return folder.expanduser().absolute()

    @field_validator("log_level", mode="before")
    @classmethod
    def _any_case(cls, level: str) -> str:
        return level.lower()

    @field_validator("base_url")
    @classmethod
    def _site_root(cls, url: str | None) -> str | None:
        return url and site_root(url)

    @field_validator("smtp_url")
    @classmethod
    def _mail_server(cls, url: str | None) -> str | None:
        return url and _address(url, tuple(SMTP_PORTS))

    @field_validator("smtp_token_url")
    @classmethod
    def _token_server(cls, url: str | None) -> str | None:
        if url and urlsplit(_address(url, ("https", "http"))).hostname not in LOOPBACK:
            _address(url, ("https",))
        return url

    @field_validator("mail_from")
    @classmethod
    def _sender(cls, sender: str | None) -> str | None:
        if sender and not (sender.isprintable() and "@" in parseaddr(sender)[1]):
            raise ValueError("give an email address, like inspector@example.org")
        return sender

    @field_validator("text_url")
    @classmethod
    def _text_provider(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not re.fullmatch(r"\w+://\S*\{number\}\S*", url.get_secret_value()):
            raise ValueError("give an Apprise address like twilio://SID:TOKEN@FROM/{number}")
        if url and not find_spec("apprise"):
            raise ValueError("texts need Apprise, so install erosion-inspector[texts]")
        return url

    @field_validator("text_prefixes")
    @classmethod
    def _dialling_codes(cls, prefixes: str) -> str:
        if not re.fullmatch(r"\+[0-9]+(, *\+[0-9]+)*", prefixes):
            raise ValueError("give dialling codes, like +1,+52")
        return prefixes.replace(" ", "")

    @field_validator("mrms_url", "iem_url", "nws_url")
    @classmethod
    def _feed(cls, url: str | None) -> str | None:
        return url and ("off" if url.lower() == "off" else _address(url, ("https", "http")))

    @field_validator("trusted_proxy")
    @classmethod
    def _proxies(cls, proxies: str) -> str:
        proxy_networks(proxies)
        return proxies

    @field_validator("tiles_url")
    @classmethod
    def _tiles(cls, url: str | None) -> str | None:
        return url and tile_template(url)

    @field_validator("secret_key")
    @classmethod
    def _long_enough(cls, key: SecretStr | None) -> SecretStr | None:
        if key and len(key.get_secret_value()) < SHORTEST_KEY:
            raise ValueError(f"give {SHORTEST_KEY} random characters or more")
        return key

    @property
    def mrms_address(self) -> str:
        """Whoever turned the rain feed off must not begin calling another service unasked."""
        return self.mrms_url or ("off" if self.iem_url == "off" else MRMS_BUCKET)

    @property
    def secret_key_file(self) -> Path:
        return self.data / "secret-key"

    def generated_key(self) -> str:
        path = self.secret_key_file
        if not path.exists():
            # Hard-linked into place, so that two processes starting together agree on one key.
            descriptor, name = tempfile.mkstemp(dir=self.data)
            try:
                with os.fdopen(descriptor, "w") as draft:
                    draft.write(secrets.token_hex(32))
                    draft.flush()
                    os.fsync(descriptor)
                with suppress(FileExistsError):
                    os.link(name, path)
            finally:
                Path(name).unlink()
        return path.read_text().strip()


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        fault = error.errors()[0]
        reason = fault["msg"].removeprefix("Value error, ")
        raise UserError(
            f"INSPECTOR_{str(fault['loc'][0]).upper()} is not usable: {reason}."
        ) from None
