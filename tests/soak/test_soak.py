"""The soak's short form, and proof that each of its checks can fail."""

from copy import deepcopy

import pytest

from tests.soak.checks import CHECKS, failures
from tests.soak.run import Plan, soak
from tests.soak.visits import RAIN

SHORT = {"visits": 40, "clients": 4, "servers": 2, "rounds": 1, "linger": 0.2}


def a_log(found):
    return found.logs[found.visits[0].site]


def an_entry(found):
    return next(e for e in a_log(found)["entries"] if e["id"] == found.visits[0].entries[-1]["id"])


def rain_mail(found):
    return [item for item in found.mail if RAIN in item[2]]


def reseal(found):
    link = a_log(found)["chain"][1]
    link["sealed"] = link["sealed"].replace("erosion", "stormwater")


def receipt_again(found):
    site, receipt = deepcopy(found.receipts[0])
    receipt["entries"][0]["hash"] = "0" * 64
    found.receipts.append((site, receipt))


def lose_rain_mail(found):
    found.mail = [item for item in found.mail if item not in rain_mail(found)]


def shift_a_deadline(found):
    duties = found.cached[found.visits[0].site]
    duties[0] = duties[0].model_copy(update={"due": found.now})


DAMAGE = [
    ("entries_once", lambda f: a_log(f)["entries"].remove(an_entry(f))),
    ("entries_once", lambda f: a_log(f)["entries"].append(an_entry(f))),
    ("entries_once", lambda f: an_entry(f).update(photos=["0" * 64])),
    ("receipts_hold", lambda f: f.receipts[0][1].update(head="0" * 64)),
    ("receipts_hold", lambda f: f.receipts.clear()),
    ("receipts_hold", receipt_again),
    ("photos_whole", lambda f: f.photos.update({next(iter(f.photos)): b""})),
    ("chains_verify", reseal),
    ("chains_verify", lambda f: a_log(f)["chain"].pop()),
    ("duties_current", lambda f: f.cached[f.visits[0].site].pop()),
    ("duties_current", shift_a_deadline),
    ("mail_went", lose_rain_mail),
    ("mail_went", lambda f: f.mail.extend((to, "<new>", item) for to, _, item in rain_mail(f))),
    ("faults_struck", lambda f: f.struck.update({next(iter(f.struck)): 0})),
    ("nothing_else_broke", lambda f: f.mishaps.append("web0 ended with status 1")),
    ("nothing_else_broke", lambda f: f.journal.append("Traceback (most recent call last):")),
    ("nothing_else_broke", lambda f: f.journal.append('{"errors": [{"type": "KeyError"}]}')),
]


@pytest.mark.stores
@pytest.mark.long
def test_nothing_is_lost_amid_faults_and_each_check_would_notice(request, tmp_path):
    chosen = request.config.option
    found, _ = soak(Plan(chosen.database, chosen.photos, waits_for_rain=False, **SHORT), tmp_path)
    assert failures(found) == {}
    checks = {check.__name__: check for check in CHECKS}
    assert {name for name, _ in DAMAGE} == set(checks)
    for name, damage in DAMAGE:
        damage(damaged := deepcopy(found))
        assert list(checks[name](damaged)), name
