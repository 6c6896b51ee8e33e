"""What a paper of the city's says, for its page, its PDF and a records request."""

from dataclasses import dataclass

from inspector.logbook.display.entry_fields import EntryFormatter
from inspector.logbook.display.entry_names import title_of
from inspector.models.entries import Heading, Paper


@dataclass(frozen=True)
class PaperCopy:
    """A paper to print. `stamp` marks one that is not in force, and `remark` says why."""

    paper: Paper
    heading: Heading
    describer: EntryFormatter
    stamp: str = ""
    remark: str = ""

    @property
    def title(self) -> str:
        return title_of(self.paper.kind)

    @property
    def number(self) -> str:
        return self.heading.number or ""

    @property
    def dated(self) -> str:
        return self.describer.state.say.stamp(self.paper)

    def addressing(self) -> list[tuple[str, str]]:
        heading, paper = self.heading, self.paper
        rows = {
            "Date": self.dated,
            "Site": "\n".join(dict.fromkeys(filter(None, [heading.site, heading.address]))),
            "Parcel": getattr(paper, "parcel", None) or heading.parcel,
            "Owner": getattr(paper, "owner", None) or heading.owner,
            "Permittee": heading.permittee,
        }
        return [(label, value) for label, value in rows.items() if value]

    def terms(self) -> list[tuple[str, str]]:
        parts = self.describer.terms(self.paper, but=("at", "parcel", "owner"))
        return [*((part.label, part.value) for part in parts), *self.heading.wording]

    def signature(self) -> str:
        signed = (
            f"Signed electronically by {self.paper.author}" if self.paper.hash else "Not signed"
        )
        return "\n".join(filter(None, [signed, self.heading.signer_title, self.heading.city]))
