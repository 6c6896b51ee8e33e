"""The installations under measurement: each release's, at each size."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from benchmarks.scale.bench import ADMIN, STAFF, Bench
from benchmarks.scale.copies import multiply
from benchmarks.scale.releases import Release
from benchmarks.scale.state import Season
from inspector.core.runtime import utc_now
from tests.support.postgres import Postgres

GENERATED = 100


@dataclass
class Fleet:
    server: Postgres
    smtp_url: str
    data: Path
    season: Season = field(default_factory=lambda: Season(utc_now()))
    originals: dict[Release, Bench] = field(default_factory=dict)

    def empty(self, release: Release) -> Bench:
        data = self.data / release.name
        data.mkdir(exist_ok=True)
        bench = Bench(0, self.server.url(self.server.create()), data, release=release)
        for email, *more in ((STAFF,), (ADMIN, "--admin")):
            bench.command("user", "add", email, "--name", "Indra Sample", "--role", "city", *more)
        bench.command("sweep")
        return bench

    def of(self, release: Release, sites: int) -> Bench:
        """Return a new installation, as on a server that has been running for a while."""
        print(f"Making {sites:,} sites for {release.name}…", flush=True)
        if release not in self.originals:
            self.originals[release] = first = replace(self.empty(release), sites=GENERATED)
            first.step("generate", self.season.now.isoformat())
            self._catch_up(first)
        name = self.server.create(self.originals[release].database_name)
        bench = replace(self.originals[release], sites=sites, database_url=self.server.url(name))
        multiply(bench.database_url, sites // GENERATED)
        self.server.execute("VACUUM ANALYZE", name)
        self._catch_up(bench)
        self.server.execute("CHECKPOINT")
        return bench

    def _catch_up(self, bench: Bench) -> None:
        bench.step("catch_up", self.season.now.isoformat(), self.smtp_url)
