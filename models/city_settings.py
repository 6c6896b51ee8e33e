"""What a town sets for itself."""

from functools import lru_cache
from zoneinfo import ZoneInfo

from inspector.models.logfile import CityRules
from inspector.models.values import Digest, FrozenModel, Name, Note, Text, Zone


class CitySettings(FrozenModel):
    timezone: Zone = "America/Chicago"
    letterhead: Note | None = None
    logo: Digest | None = None
    director: Name = "Director of Public Works"
    rulebook_title: Text | None = None
    practices_source: Name = "section 2.01 B of the city's requirements"
    order_basis: Note | None = "Whitewater requirements, 5.01 definitions 11 and 50"
    # These differ from town to town, so they start empty, and a paper omits what is empty.
    ordinance: Note | None = None
    penalties: Note | None = None
    waiting_period: Note | None = None
    appeal: Note | None = None
    airport: Name | None = None  # Whose gauge stands in when both radar services are silent.
    open_registration: bool = False  # Anyone may make an account, to apply for a permit.
    two_step_required: bool = False  # Of city staff and admins.
    tiles_url: Text | None = None
    rules: CityRules = CityRules()

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)


@lru_cache(maxsize=8)
def parse_city(stored: str) -> CitySettings:
    return CitySettings.model_validate_json(stored)
