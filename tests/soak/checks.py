"""What must hold afterwards. Each check yields what is wrong."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass

from inspector.duties.cache import all_duties
from inspector.logbook import chain
from inspector.models.logfile import LogFile
from inspector.models.parsing import validate
from inspector.models.tables import Message, Reminder, Site
from inspector.rules.assess import assess
from inspector.rules.duty_groups import twin_key
from tests.support.mail import text_of


@dataclass
class Findings:
    """What was sent and promised, beside what is there. The dicts are by site."""

    visits: list
    receipts: list
    logs: dict
    heads: dict
    photos: dict
    cached: dict
    now: object
    mail: list
    struck: dict
    mishaps: list
    journal: list


def items_in(messages):
    """Each (recipient, Message-ID, item) that the SMTP server accepted."""
    return [
        (str(message["To"]), str(message["Message-ID"]), item.strip())
        for message in messages
        for item in text_of(message).split("* * *")
    ]


def counted_in(mail, town, now):
    """The items that a long reminder only counts, as "2 more at this site", in `mail`'s form."""
    texts = defaultdict(str)
    for recipient, message_id, item in mail:
        texts[recipient, message_id] += item
    ids = {message.id: message.message_id for message in town.rows(Message)}
    names = {site.id: site.name for site in town.rows(Site)}
    with town.runtime.database.read() as db:
        about = {(s, twin_key(d.key)): d.about for s in names for d in all_duties(db, s, now)}
    return [
        (one.recipient, ids[one.message_id], f"{names[one.site_id]} {about[one.site_id, one.key]}")
        for one in town.rows(Reminder)
        if (one.site_id, one.key) in about
        and one.message_id
        and "more at this site" in (text := texts[one.recipient, ids[one.message_id]])
        and names[one.site_id] in text
    ]


def stored(town, visits, now):
    """Logs and photos are fetched as anyone would, through the API."""
    api, sites = town.api("designee"), town.rows(Site)
    with town.runtime.database.read() as db:
        cached = {site.id: all_duties(db, site.id, now) for site in sites}
    return {
        "logs": {s.id: api.get(f"/api/v1/sites/{s.id}/log").json for s in sites},
        "heads": {site.id: (site.length, site.head) for site in sites},
        "photos": {
            (visit.site, digest): api.get(f"/api/v1/sites/{visit.site}/photos/{digest}").data
            for visit in visits
            for digest in visit.photos
        },
        "cached": cached,
    }


def entries_once(found):
    kept = defaultdict(list)
    for site, log in found.logs.items():
        for entry in log["entries"]:
            kept[entry["id"]].append((site, entry["kind"], entry.get("photos", [])))
    for visit in found.visits:
        for sent in visit.entries:
            if kept[sent["id"]] != [(visit.site, sent["kind"], sent.get("photos", []))]:
                yield f"{sent['id']} is not there once, as it was sent: {kept[sent['id']]}"


def receipts_hold(found):
    hashes = {site: [link["hash"] for link in log["chain"]] for site, log in found.logs.items()}
    given = defaultdict(set)
    for site, receipt in found.receipts:
        if hashes[site][receipt["length"] - 1 : receipt["length"]] != [receipt["head"]]:
            yield f"the log of {site} does not hold the receipt {receipt['head']}"
        for stamp in receipt["entries"]:
            given[stamp["id"]].add((stamp["hash"], stamp["received"]))
    for sent in (sent for visit in found.visits for sent in visit.entries):
        if len(given[sent["id"]]) != 1:
            yield f"{sent['id']} got {len(given[sent['id']])} different receipts"


def photos_whole(found):
    for visit in found.visits:
        for digest, data in visit.photos.items():
            if found.photos[visit.site, digest] != data:
                yield f"the photo {digest} is not as it was sent"


def chains_verify(found):
    for site, log in found.logs.items():
        links = validate(LogFile, log).chain
        try:
            chain.verify(links)
        except chain.BrokenChain as fault:
            yield f"the chain of {site} is broken: {fault}"
        if (len(links), links[-1].hash) != found.heads[site]:
            yield f"the chain of {site} does not end at its head"


def duties_current(found):
    for site, log in found.logs.items():
        audited = assess(validate(LogFile, log), found.now)
        fresh, cached = (
            Counter(duty.model_dump_json() for duty in duties)
            for duties in (audited, found.cached[site])
        )
        if fresh != cached:
            yield f"the duties of {site} differ: {[*(fresh - cached), *(cached - fresh)][:2]}"


def message_ids(owed, mail):
    return {
        message_id
        for recipient, message_id, item in mail
        if recipient == owed.recipient and item.startswith(owed.site) and owed.words in item
    }


def mail_went(found):
    for owed in (owed for visit in found.visits for owed in visit.owed):
        if len(ids := message_ids(owed, found.mail)) != 1:
            yield f"{owed} came under {len(ids)} Message-IDs"


def faults_struck(found):
    yield from (f"there were no {kind}" for kind, times in found.struck.items() if not times)


def nothing_else_broke(found):
    yield from found.mishaps
    # A command that cannot start says so in one plain line.
    for line in (line for line in found.journal if not line.startswith("inspector: ")):
        try:
            errors = json.loads(line).get("errors")
        except ValueError:
            yield f"a line of the log is not JSON: {line}"
        else:
            if errors and not any("cause" in error for error in errors):
                yield f"an error that is no outage: {line}"


CHECKS = (
    entries_once,
    receipts_hold,
    photos_whole,
    chains_verify,
    duties_current,
    mail_went,
    faults_struck,
    nothing_else_broke,
)


def failures(found):
    return {check.__name__: wrong for check in CHECKS if (wrong := list(check(found)))}
