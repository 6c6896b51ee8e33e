"""The evidence packet: one site's log, and all that is needed to read and check it."""

import json
import mimetypes
import uuid
from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from inspector.core.calendar import BEGINNING
from inspector.core.errors import Unavailable
from inspector.core.languages import ENGLISH, speaking
from inspector.core.progress import counted
from inspector.core.runtime import Runtime
from inspector.duties.load import lock_site
from inspector.evidence.archive import ArchiveWriter
from inspector.evidence.manifest import DUTIES, LOG, MANIFEST, PHOTOS, Manifest
from inspector.logbook.chain import seal, stamp_of
from inspector.logbook.log_files import export_log
from inspector.logbook.photos import originals
from inspector.logbook.sealed_rain import unsealed_rain
from inspector.models.actor import Actor
from inspector.models.entries import RainSealed
from inspector.models.logfile import LogFile
from inspector.models.tables import Site
from inspector.reports.rain_log import RainLog
from inspector.reports.report_data import ReportData
from inspector.reports.sheets import csv_file
from inspector.rules.assess import assess, rules_stamp
from inspector.rules.books.site_rules import Rule
from inspector.rules.duty import duties_json
from inspector.rules.site_state import SiteState

ATTEMPTS = 4
EXTENSIONS = {"image/heic": ".heic", "image/avif": ".avif", "image/webp": ".webp"}


@speaking(ENGLISH)
def make_packet(runtime: Runtime, site_id: str, actor: Actor, now: datetime) -> "Packet":
    """Make a site's packet, first sealing any storm or edition that its chain does not hold yet."""
    for _ in range(ATTEMPTS):  # The rain or the log may change between sealing and reading.
        with runtime.database.read() as db:
            site = db.get_one(Site, site_id)
            report_data = ReportData(runtime, db, site, now)
            rows, now = report_data.rows, report_data.state.now
            log = export_log(db, site, now, rows)
            rain = unsealed_rain(SiteState(log, now, stored=True), rows)
            if not rain and site.sealed_editions == stamp_of([e.digest for e in log.editions]):
                packet = Packet(report_data, log)
                del log  # Ten years of readings take 150 MB, and the PDF needs as much again.
                packet.add_pdf(report_data)
                return packet
        with runtime.database.write() as db:
            if (site := lock_site(db, site_id)).head == rows[-1].hash:
                entry = RainSealed(id=str(uuid.uuid4()), kind="rain_sealed", at=now)
                seal(db, site, entry, actor, now, rain)
    raise Unavailable("This site's rain kept changing while it was being packed. Try again.")


class Packet:
    """Reads the database before it is streamed, which needs only the photo store."""

    def __init__(self, report_data: ReportData, log: LogFile) -> None:
        from inspector.reports.log_pdf import whole_span

        db, site = report_data.db, report_data.site
        self.runtime, self.site_id = report_data.runtime, site.chain_id
        self.now = report_data.state.now
        self.length, self.head = len(log.chain), log.chain[-1].hash
        self.originals = report_data.received
        named = {digest for entry in log.entries for digest in entry.files()}
        self.not_received = sorted(named - set(self.originals))
        rain = RainLog(db, site, report_data.state, *whole_span(report_data))
        self.papers = {
            "how-to-check.txt": (
                files("inspector") / "templates" / "evidence" / "how-to-check.txt"
            ).read_bytes(),
            LOG: log.model_dump_json(exclude_unset=True, indent=1).encode(),
            DUTIES: duties_json(assess(log, self.now)).encode(),
            "rules.json": _rules(report_data.state),
            "rain.csv": csv_file(rain.sheet()),
        }
        self.lost: list[str] = []
        self.seal = ""  # The manifest's digest, once it is written.

    def add_pdf(self, report_data: ReportData) -> None:
        from inspector.reports.log_pdf import log_pdf

        with log_pdf(report_data) as printed:
            self.papers["log.pdf"] = printed.read()

    def stream(self) -> Iterator[bytes]:
        archive = ArchiveWriter()
        for name, data in self.papers.items():
            yield from archive.add(name, data, compress=not name.endswith(".pdf"))
        for digest, photo in counted("files", sorted(self.originals.items()), len(self.originals)):
            ending = EXTENSIONS.get(photo.media_type) or mimetypes.guess_extension(photo.media_type)
            if (original := originals.intact_original(self.runtime, digest)) is None:
                self.lost.append(digest)
            else:
                yield from archive.add(f"{PHOTOS}{digest}{ending or ''}", original, compress=False)
        manifest = Manifest(
            format=1,
            site=self.site_id,
            exported=self.now,
            program=f"erosion-inspector {version('erosion-inspector')}",
            rules_stamp=rules_stamp(),
            length=self.length,
            head=self.head,
            files=dict(archive.digests),
            not_received=self.not_received,
            lost=self.lost,
        )
        yield from archive.add(MANIFEST, manifest.model_dump_json(indent=1).encode())
        self.seal = archive.digests[MANIFEST]
        yield from archive.finish()


def _rules(state: SiteState) -> bytes:
    """Serialize each rule in today's words, with its figures by date. log.json has each edition."""
    described = {rule.id: _described(rule, state) for rule in state.rules.owed}
    return json.dumps({"rules": described}, indent=1, ensure_ascii=False).encode()


def _described(rule: Rule, state: SiteState) -> dict[str, Any]:
    values: dict[str, Any] = {}
    switch: dict[str, Any] = {}
    for one in rule.versions:
        since = state.day(one.start).isoformat() if one.start > BEGINNING else None
        _add_figure(switch, "In force", since, int(one.applies))
        for name, figure in one.terms.figures.items():
            label, held = rule.type.figures[name].label, values.setdefault(name, {})
            _add_figure(held, label, since, figure.value, figure.source, assumed=figure.assumed)
    terms = rule.at(state.now)
    words = terms.spec.model_dump(mode="json", include={"citation", "assumptions", "advisory"})
    return {
        "title": terms.title,
        "summary": terms.summary,
        **words,
        "values": values,
        "switch": switch,
    }


def _add_figure(
    held: dict[str, Any],
    label: str,
    since: str | None,
    value: Decimal | int,
    source: str | None = None,
    *,
    assumed: bool = False,
) -> None:
    figure = {"value": str(value), "source": source, "assumed": assumed}
    held["label"], figures = label, held.setdefault("figures", [])
    if not figures or figures[-1] | figure != figures[-1]:
        figures.append(figure | {"since": since})
