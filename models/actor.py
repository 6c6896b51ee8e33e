"""Who is acting, and what their role allows."""

from dataclasses import dataclass

from inspector.models.entries import KINDS, RecordedBy, Side

# Sealed after the name that someone typed on a link's page.
NO_ACCOUNT = " (no account)"


@dataclass(frozen=True)
class Actor:
    id: int | None
    name: str
    staff: bool = False
    designee: bool = False
    admin: bool = False
    has_city: bool = True
    title: str | None = None
    by_link: bool = False

    @property
    def stands_in_for_city(self) -> bool:
        """Return True for an admin where there are no city staff: they record the city's papers."""
        return self.admin and not self.has_city

    @property
    def oversees(self) -> bool:
        """Return whether the actor sees every site and may change its clock settings."""
        return self.staff or self.stands_in_for_city

    @property
    def side(self) -> Side:
        return "city" if self.staff else "permittee"

    def may_record(self, kind: str) -> bool:
        if self.by_link:
            return KINDS[kind].recorded_by is RecordedBy.LINK or KINDS[kind].also_by_link
        return {
            RecordedBy.ANYONE: True,
            RecordedBy.PERMITTEE: not self.staff,
            RecordedBy.STAFF: self.oversees,
            RecordedBy.DESIGNEE: self.designee or self.stands_in_for_city,
            RecordedBy.SERVER: False,
            RecordedBy.LINK: False,
        }[KINDS[kind].recorded_by]

    def may_amend(self, kind: str, side: str) -> bool:
        """Return whether the actor may correct or void an entry of this kind, made by this side."""
        final = kind in ("void", "site_changed")
        own = side == self.side or not self.has_city or KINDS[kind].also_by_link
        return not final and own and self.may_record(kind)
