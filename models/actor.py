"""Who is acting, and what their role allows."""

from dataclasses import dataclass

from inspector.models.entries import KINDS, RecordedBy, Side


@dataclass(frozen=True)
class Actor:
    id: int | None
    name: str
    staff: bool = False
    designee: bool = False
    admin: bool = False
    has_city: bool = True
    title: str | None = None

    @property
    def stands_in_for_city(self) -> bool:
        """With no city in the product, an admin records the city's papers as received."""
        return self.admin and not self.has_city

    @property
    def oversees(self) -> bool:
        """Sees every site, and may change what moves its clocks."""
        return self.staff or self.stands_in_for_city

    @property
    def side(self) -> Side:
        return "city" if self.staff else "permittee"

    def may_record(self, kind: str) -> bool:
        return {
            RecordedBy.ANYONE: True,
            RecordedBy.PERMITTEE: not self.staff,
            RecordedBy.STAFF: self.oversees,
            RecordedBy.DESIGNEE: self.designee or self.stands_in_for_city,
        }[KINDS[kind].recorded_by]

    def may_amend(self, kind: str, side: str) -> bool:
        """Correcting or voiding takes the power to have made the entry, on the side that did."""
        final = kind in ("void", "site_changed")
        return not final and self.may_record(kind) and (side == self.side or not self.has_city)
