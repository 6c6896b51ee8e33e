"""The server's own address, which links in mail and printed QR codes lead to."""

from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

from inspector.core.errors import UserError
from inspector.core.languages import tr
from inspector.core.settings import Settings
from inspector.models.tables import Installation

NEVER_SERVED = "http://127.0.0.1:8000"


def is_loopback(url: str) -> bool:
    host = (urlsplit(url).hostname or "").rstrip(".")
    try:
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    except ValueError:
        return host.rpartition(".")[2] == "localhost"


@dataclass(frozen=True)
class ServerAddress:
    url: str
    from_environment: bool
    is_confirmed: bool

    @classmethod
    def of(cls, settings: Settings, installation: Installation) -> "ServerAddress":
        chosen = settings.base_url or installation.city.base_url
        url = chosen or installation.served_url or NEVER_SERVED
        return cls(url, bool(settings.base_url), bool(chosen))

    @property
    def is_loopback(self) -> bool:
        return is_loopback(self.url)

    @property
    def misleads(self) -> bool:
        """Return whether links would fail elsewhere, though no setting asks for that."""
        return self.is_loopback and not self.from_environment

    @property
    def fault(self) -> str | None:
        if self.is_loopback:
            return tr(
                "Links in mail and QR codes lead to {url}, which opens only on the server itself.",
                url=self.url,
            )
        if self.is_confirmed:
            return None
        return tr(
            "Links in mail and QR codes lead to {url}, which nobody has confirmed.", url=self.url
        )

    def check(self) -> str:
        """The doctor's check."""
        if self.fault:
            where = "in INSPECTOR_BASE_URL" if self.from_environment else "under Admin, Settings"
            raise UserError(f"{self.fault} Give the server's address {where}.")
        return f"Links in mail and QR codes lead to {self.url}."
