"""Results may change only with `ENGINE_VERSION`, or an upgrade would leave stale duties.

After raising the number, or adding a worked case: `python -m tests.rules.test_engine_version`.
"""

import hashlib
import json
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from inspector.evidence.manifest import MANIFEST
from inspector.rules.assess import city_duties, duties_of
from inspector.rules.books import loader
from inspector.rules.site.priority import reasons_for
from inspector.rules.site.standing import base_standing, standing_with
from inspector.rules.site_state import SiteState
from tests.released import FOLDER
from tests.rules.samples import samples

RECORD = Path(__file__).with_name("engine_results.json")
RAISE_IT = "These results have changed. Raise ENGINE_VERSION in inspector/rules/books/loader.py."


def digest_of(log, now):
    state = SiteState(log, now)
    duties = duties_of(state)
    standing = standing_with(base_standing(state), (d for d in duties if not d.closed), now)
    results = [*duties, *city_duties(state), *reasons_for(state, duties, now)]
    text = "".join([str(int(standing)), *(result.model_dump_json() for result in results)])
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def current():
    digests = {name: digest_of(*sample) for name, sample in samples().items()}
    return {"version": loader.ENGINE_VERSION, "digests": digests}


def changed_without_a_new_version(now, then):
    if now["version"] > then["version"]:
        return []
    return [name for name, new in now["digests"].items() if then["digests"].get(name, new) != new]


def test_results_change_only_with_the_engine_version():
    now, then = current(), json.loads(RECORD.read_text("utf-8"))
    assert not changed_without_a_new_version(now, then), RAISE_IT
    assert now == then, f"Record the results: python -m {__name__}"


@pytest.fixture
def stamp_with(tmp_path, monkeypatch):
    """Compute the stamp with one piece of text replaced in the rulebooks."""
    books = {
        name: (loader.FOLDER / f"{name}.toml").read_text("utf-8") for name in loader.rulebooks()
    }
    monkeypatch.setattr(loader, "FOLDER", tmp_path)
    monkeypatch.setattr(loader, "rulebooks", loader.rulebooks.__wrapped__)

    def stamp(old="", new=""):
        assert any(old in text for text in books.values())
        for name, text in books.items():
            (tmp_path / f"{name}.toml").write_text(text.replace(old, new), "utf-8")
        return loader.rules_stamp.__wrapped__()

    return stamp


def test_the_stamp_follows_values_and_versions_but_not_comments(stamp_with, monkeypatch):
    stamps = [stamp_with()]
    assert stamp_with("# ", "# Reworded. ") == stamps[0]
    stamps.append(stamp_with("value = 0.50", "value = 0.25"))
    monkeypatch.setattr(loader, "ENGINE_VERSION", loader.ENGINE_VERSION + 1)
    stamps.append(stamp_with())
    monkeypatch.setattr(loader, "version", lambda _: "another")
    assert len({*stamps, stamp_with()}) == 4


def test_the_stamp_differs_from_that_of_the_first_release():
    with ZipFile(FOLDER / "0.1.0" / "packet.zip") as packet:
        assert json.loads(packet.read(MANIFEST))["rules_stamp"] != loader.rules_stamp()


if __name__ == "__main__":
    results = current()
    if changed := changed_without_a_new_version(results, json.loads(RECORD.read_text("utf-8"))):
        sys.exit("\n".join([RAISE_IT, *changed]))
    RECORD.write_text(json.dumps(results, indent=1) + "\n", "utf-8")
