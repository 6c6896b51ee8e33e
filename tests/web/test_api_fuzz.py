"""Schemathesis, against the API's own description on a loopback server.

FUZZ_EXAMPLES (for each operation and mode) and FUZZ_SEED make a longer or another run.
"""

import os
import random
from collections import Counter
from copy import deepcopy
from datetime import timedelta

import hypothesis
import pytest
import schemathesis
from schemathesis import GenerationMode
from schemathesis.checks import CHECKS, load_all_checks

from inspector.core.runtime import utc_now
from inspector.models.entries import KINDS
from tests.support.logs import entry
from tests.support.town import digest, jpeg

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "6"))
SEED = int(os.environ.get("FUZZ_SEED", "1"))
CHECKED = ["not_a_server_error", "response_schema_conformance"]
LINKS = ("ref", "corrects", "visit", "found")
TIMES = ("at", "start", "end", "device_time")


class Fuzzer:
    """Random ids, digests and times would all be refused at the door, so most are made real."""

    def __init__(self, town, url):
        self.town, self.url, self.dice = town, f"{url}/api/v1", random.Random(SEED)
        self.description = town.stranger().get("/api/v1/openapi.json").json
        self.replies = Counter()
        load_all_checks()
        self.checks = CHECKS.get_by_names(CHECKED)
        self.open_site()

    def open_site(self):
        town = self.town
        self.site = town.add_site(rulebooks=["whitewater", "wisconsin"])
        town.start_work("05-25 07:00", self.site)
        town.put_photo(jpeg(), site=self.site)
        for kind in ("control_installed", "stockpile", "defect", "inspection", "violation_notice"):
            town.add(kind, "05-26 09:00", site=self.site)
        self.ids = [made["id"] for made in town.entries(site=self.site)]

    def operations(self):
        return [found.ok() for found in self._schema(self.description).get_all_operations()]

    def adding(self, kind):
        """A visit is all or none, so one of many random entries would seldom be stored."""
        narrowed = deepcopy(self.description)
        entries = narrowed["components"]["schemas"]["Visit"]["properties"]["entries"]
        entries.update(
            maxItems=1, items={"$ref": entries["items"]["discriminator"]["mapping"][kind]}
        )
        return self._schema(narrowed)["/sites/{site}/entries"]["POST"]

    def _schema(self, description):
        schema = schemathesis.openapi.from_dict(description)
        schema.config.update(base_url=self.url)
        return schema

    def run(self, operation, mode, users=("crew", "designee")):
        @hypothesis.seed(SEED)
        @hypothesis.settings(
            max_examples=EXAMPLES,
            phases=[hypothesis.Phase.generate],
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        @hypothesis.given(operation.as_strategy(generation_mode=mode))
        def send(case):
            self._send(case, self.dice.choice(users))
            self.first = False

        self.first = True
        send()

    def _send(self, case, user):
        if self._mostly():
            self._aim(case)
        reply = case.call(headers={"Authorization": f"Bearer {self.town.tokens[user]}"})
        self.replies[case.operation.label, reply.status_code] += 1
        case.validate_response(reply, checks=self.checks)
        if reply.status_code == 201 and case.path.endswith("/entries"):
            self.ids += [stamp["id"] for stamp in reply.json()["entries"]]

    def _mostly(self):
        """Always for an operation's first request, so that each is sure to be reached."""
        return self.first or self.dice.random() < 0.85

    def _aim(self, case):
        real = {"site": self.site, "sha256": digest(jpeg()), "id": self.dice.choice(self.ids)}
        case.path_parameters = {name: real[name] for name in case.path_parameters or ()}
        if case.path.endswith("/entry"):
            case.query = {"id": real["id"]}
        if case.method == "PUT":
            noise = getattr(case.body, "data", case.body)
            case.body = jpeg()[: self.dice.randrange(3, 700)] + noise
            case.path_parameters["sha256"] = digest(case.body)
        elif self.first and case.path.endswith("/preview"):
            case.body = {"entries": [entry("work", "05-27 09:00")]}
        elif isinstance(case.body, dict):
            case.body = self._grounded(case.body)

    def _grounded(self, value, name=None):
        if isinstance(value, list):
            return [self._grounded(item, name) for item in value]
        if isinstance(value, dict):
            # The optional links are mostly dropped: few of them name an entry of the right kind.
            kept = (key for key in value if key not in LINKS[1:] or not self._mostly())
            return {key: self._grounded(value[key], key) for key in kept}
        if not (isinstance(value, str) and self._mostly()):
            return value
        if name in TIMES:
            hours = self.dice.uniform(0, 48) + (48 if name == "start" else 0)
            return (utc_now() - timedelta(hours=hours)).isoformat()
        if name in (*LINKS, "refs"):
            return self.dice.choice(self.ids)
        return f"{self.dice.getrandbits(32)}{value[:50]}" if name == "id" else value


@pytest.fixture
def fuzzer(town, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # Schemathesis keeps caches in the working folder.
    with town.served() as url:
        yield Fuzzer(town, url)


@pytest.mark.long
def test_no_generated_request_is_a_server_error(fuzzer):
    operations = fuzzer.operations()
    for operation in operations:
        fuzzer.run(operation, GenerationMode.POSITIVE)
        if operation.body and operation.method == "post":
            fuzzer.run(operation, GenerationMode.NEGATIVE)
    for kind in fuzzer.dice.sample(sorted(KINDS), min(len(KINDS), EXAMPLES)):
        fuzzer.open_site()
        recorded_by = "crew" if KINDS[kind].recorded_by.value == "permittee" else "designee"
        fuzzer.run(fuzzer.adding(kind), GenerationMode.POSITIVE, [recorded_by])
        for part in ("duties", "log"):
            assert fuzzer.town.get(part, fuzzer.site)
        assert fuzzer.town.api().get(f"/api/v1/bundle?site={fuzzer.site}").status_code == 200
    print(f"{fuzzer.replies.total():,} requests:", sorted(fuzzer.replies.items()))
    reached = {label for label, status in fuzzer.replies if status < 300}
    assert reached == {operation.label for operation in operations}
