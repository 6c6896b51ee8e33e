"""The evidence packet: one site's log, and all that is needed to read and check it."""

import json
import mimetypes
from collections.abc import Iterator
from datetime import datetime
from importlib.metadata import version
from importlib.resources import files

from sqlmodel import Session

from inspector.core.runtime import Runtime
from inspector.evidence.archive import ArchiveWriter
from inspector.evidence.manifest import DUTIES, LOG, MANIFEST, PHOTOS, Manifest
from inspector.logbook.log_files import export_log
from inspector.logbook.photos import originals
from inspector.models.logfile import LogFile
from inspector.models.tables import Site
from inspector.reports.log_pdf import log_pdf, whole_span
from inspector.reports.rain_log import RainLog
from inspector.reports.report_data import ReportData
from inspector.reports.sheets import csv_file
from inspector.rules.assess import assess
from inspector.rules.books.loader import rules_for, rules_stamp
from inspector.rules.duty import duties_json

EXTENSIONS = {"image/heic": ".heic", "image/avif": ".avif", "image/webp": ".webp"}


class Packet:
    """Reads the database when constructed, so that streaming needs only the photo store."""

    def __init__(self, runtime: Runtime, db: Session, site: Site, now: datetime) -> None:
        report_data = ReportData(runtime, db, site, now)
        self.runtime, self.site_id, self.now = runtime, site.chain_id, report_data.state.now
        log = export_log(db, site, self.now, report_data.rows)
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
            "rules.json": _rules(log),
            "rain.csv": csv_file(rain.sheet()),
            "log.pdf": log_pdf(report_data),
        }
        self.lost: list[str] = []
        self.seal = ""  # The manifest's digest, once it is written.

    def stream(self) -> Iterator[bytes]:
        archive = ArchiveWriter()
        for name, data in self.papers.items():
            yield from archive.add(name, data, compress=not name.endswith(".pdf"))
        for digest, photo in sorted(self.originals.items()):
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


def _rules(log: LogFile) -> bytes:
    """Serialize each rule with its dated values, including the city's overrides."""
    shown = {"title", "citation", "summary", "assumptions", "advisory", "values", "switch"}
    rules = rules_for(log.site.rulebooks, log.city)
    described = {rule.id: rule.model_dump(mode="json", include=shown) for rule in rules}
    return json.dumps({"rules": described}, indent=1, ensure_ascii=False).encode()
