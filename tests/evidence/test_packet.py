"""The evidence packet, and what its check catches."""

import json
import random
import zipfile

import pytest

from tests.evidence.conftest import zipped
from tests.support.commands import fail, saved, succeed
from tests.support.logs import entry
from tests.support.mail import text_of
from tests.support.town import CREW, digest, jpeg
from tests.support.zips import unzipped


@pytest.fixture
def files(season):
    return unzipped(season.page("/packet.zip").data)


def test_the_packet_is_whole_needs_no_database_and_audits_as_the_product_showed(
    season, files, tmp_path, monkeypatch
):
    succeed("export", season.site, "--out", out := tmp_path / "out.zip")
    assert zipfile.ZipFile(out).namelist() == list(files)
    assert files[f"photos/{season.photos[0]}.jpg"] == jpeg("red")
    assert not [name for name, data in files.items() if b"Secret" in data]
    assert "0.50" in json.dumps(json.loads(files["rules.json"])["rules"]["whitewater.rain"])
    shown = season.get("duties")
    monkeypatch.setenv("INSPECTOR_DATA", str(tmp_path / "none"))
    assert f"Not here: the photo {'f' * 64}" in succeed("verify", out)
    audited = succeed("audit", saved(tmp_path, files["log.json"]), "--json")
    assert json.loads(audited) == shown == json.loads(files["duties.json"])
    assert not (tmp_path / "none").exists()


@pytest.mark.long
def test_the_documented_construction_gives_the_hashes(files):
    previous = "0" * 64
    for seq, link in enumerate(json.loads(files["log.json"])["chain"]):
        record = json.loads(link["sealed"])
        assert (record["seq"], record["previous"]) == (seq, previous)
        assert link["sealed"] == json.dumps(
            record, sort_keys=True, separators=(",", ":"), ensure_ascii=False
        )
        assert link["hash"] == (previous := digest(link["sealed"].encode()))


def test_receipts_and_mail_carry_the_logs_length_and_latest_hash(season, smtp):
    head, length = season.get("log")["chain"][-1]["hash"], len(season.get("log")["chain"])
    for person in (CREW, "staff@example.org"):
        assert f"{length} records, and its latest hash is {head}" in text_of(smtp.to(person)[-1])
    made = entry("inspection", earth_worked=True)
    receipt = season.post(made).json
    assert (receipt["length"], receipt["head"]) == (
        length + 2,
        season.get("log")["chain"][-1]["hash"],
    )
    season.add("work")
    assert season.post(made).json == receipt


def edit(log, chance):
    chance.choice(log["entries"])["note"] = "Never said"


def edit_sealed(log, chance):
    link = chance.choice(log["chain"])
    link["sealed"] = link["sealed"].replace("2026-0", "2025-0", 1)


def delete(log, chance):
    index = chance.randrange(len(log["entries"]) - 1)
    del log["entries"][index]
    if chance.random() < 0.7:
        del log["chain"][index + 1]


def reorder(log, chance):
    one, other = chance.sample(range(len(log["entries"])), 2)
    for items, shift in ((log["entries"], 0), (log["chain"], 1))[: chance.randint(1, 2)]:
        items[one + shift], items[other + shift] = items[other + shift], items[one + shift]


def test_any_edit_deletion_or_reordering_is_caught(files, packed):
    assert "Intact" in succeed("verify", packed(files, json.loads(files["log.json"])))
    for seed in range(80):
        log, chance = json.loads(files["log.json"]), random.Random(seed)
        (edit, edit_sealed, delete, reorder)[seed % 4](log, chance)
        assert "log.json: " in fail("verify", packed(files, log)), seed
    log = json.loads(files["log.json"])
    next(e for e in log["entries"] if e["id"] == "gap")["note"] = "Fine"
    assert "entry 'gap' differs" in fail("verify", packed(files, log))


@pytest.mark.long
def test_a_swapped_missing_or_added_photo_is_caught(files, packed):
    names = [name for name in files if name.startswith("photos/")]
    for seed in range(10):
        one, other = random.Random(seed).sample(names, 2)
        without = {name: data for name, data in files.items() if name != one}
        for forged in (
            files | {one: files[other], other: files[one]},
            files | {one: jpeg((seed, 0, 0))},
            without,
            without | {f"photos/{digest(jpeg((seed, 0, 0)))}.jpg": jpeg((seed, 0, 0))},
            files | {f"photos/{digest(jpeg('pink'))}.jpg": jpeg("pink")},
        ):
            assert "photo" in fail("verify", packed(forged)), seed


@pytest.mark.long
def test_any_changed_byte_of_any_file_is_caught(files, tmp_path):
    seal = digest(files["manifest.json"])
    assert "own seal" in succeed("verify", zipped(tmp_path, files), "--receipt", seal)
    for seed in range(40):
        chance = random.Random(seed)
        name = chance.choice(sorted(files))
        data = bytearray(files[name])
        data[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
        fail("verify", zipped(tmp_path, files | {name: bytes(data)}), "--receipt", seal)
    whole = zipped(tmp_path, files).read_bytes()
    (tmp_path / "cut.zip").write_bytes(whole[: len(whole) // 2])
    assert "cut short" in fail("verify", tmp_path / "cut.zip")


@pytest.mark.long
def test_changed_rain_no_longer_gives_the_packets_duties(files, packed):
    log = json.loads(files["log.json"])
    log["rain"] = [reading | {"inches": 0} for reading in log["rain"]]
    assert "duties.json is not what" in fail("verify", packed(files, log))


@pytest.mark.long
def test_a_cut_tail_is_caught_by_any_later_receipt_and_no_earlier_one(files, packed, tmp_path):
    whole = json.loads(files["log.json"])
    hashes = [link["hash"] for link in whole["chain"]]
    for seed in range(8):
        chance = random.Random(seed)
        kept = chance.randrange(2, len(hashes))
        log = whole | {"chain": whole["chain"][:kept], "entries": whole["entries"][: kept - 1]}
        duties = succeed("audit", saved(tmp_path, log), "--json").encode()
        named = json.dumps(log["entries"])
        rest = {n: d for n, d in files.items() if not n.startswith("photos/") or n[7:71] in named}
        path = packed(rest | {"duties.json": duties}, log)
        assert "unchanged up to there" in succeed(
            "verify", path, "--receipt", chance.choice(hashes[:kept])
        )
        assert "cut or rewritten" in fail("verify", path, "--receipt", chance.choice(hashes[kept:]))


@pytest.mark.long
def test_export_names_a_wrong_site_and_replaces_no_other_file(season, tmp_path):
    assert "no site with the id" in fail("export", "nope", "--out", tmp_path / "a.zip")
    (tmp_path / "a.zip").write_text("Mine")
    assert "there already" in fail("export", season.site, "--out", tmp_path / "a.zip")


@pytest.mark.long
def test_verify_says_what_it_could_not_check_and_reads_a_rezipped_folder(files, packed, tmp_path):
    manifest = json.loads(files["manifest.json"])
    said = succeed("verify", zipped(tmp_path, {f"packet/{name}": d for name, d in files.items()}))
    assert "Not checked" not in said

    def with_manifest(**changed):
        return packed(files | {"manifest.json": json.dumps(manifest | changed).encode()})

    said = succeed("verify", with_manifest(rules_stamp="0" * 64), "--receipt", manifest["head"])
    assert "Not checked: duties.json" in said
    assert "Only the seal vouches for" in said
    assert "another site" in fail("verify", with_manifest(site="other"))
