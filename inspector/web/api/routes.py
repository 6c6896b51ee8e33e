"""The API's routes."""

from collections.abc import Sequence
from datetime import datetime

from flask import Blueprint, Response, current_app, g, jsonify, request, url_for
from flask_wtf.csrf import generate_csrf
from pydantic import BaseModel
from sqlmodel import col, select
from sqlmodel.sql.expression import SelectOfScalar

from inspector.core.errors import NotFound
from inspector.core.languages import ENGLISH, current_language, speaking, tr
from inspector.core.runtime import utc_now
from inspector.duties import paths
from inspector.duties.dry_hours import with_dry_hours
from inspector.duties.load import load_log
from inspector.gis.features import GEOJSON, FacilityLayer, SiteLayer, facility_layer, site_layer
from inspector.logbook import submit
from inspector.logbook.display.entry_names import name_of
from inspector.logbook.log_files import export_log
from inspector.logbook.permissions import check_only_adds
from inspector.logbook.photos import originals
from inspector.logbook.preconditions import correction_since
from inspector.logbook.preview import Preview, preview
from inspector.logbook.sites import RANKED, find_site, is_mine, visible_logs, visible_sites
from inspector.logbook.visit_parts import VisitParts
from inspector.models.entries import ENTRY, KINDS
from inspector.models.logfile import LogFile
from inspector.models.parsing import parse_json, validate
from inspector.models.tables import Site
from inspector.models.tables.logbook import IS_CONSTRUCTION
from inspector.models.values import parse_instant
from inspector.rain.files.spans import GaugeReading
from inspector.rain.site_readings import add_logged
from inspector.rules.assess import duties_of, owed_on_paper
from inspector.rules.site.corrections import EntryVersions
from inspector.rules.site.standing import Standing
from inspector.rules.site_state import SiteState
from inspector.web import context, downloads
from inspector.web.access import accepts_file, public
from inspector.web.api import schemas
from inspector.web.api.bundle import bundle_for
from inspector.web.api.openapi import contract, describe
from inspector.web.companies.context import is_manager
from inspector.web.context import actor, now, query_text, read, runtime, site, write
from inspector.web.facilities.today import needing_the_city
from inspector.web.heavy.handing_off import heavy

blueprint = Blueprint("api", __name__, url_prefix=paths.API_PREFIX)
SITES_PER_PAGE, STAFF_OFFLINE_SITES = 100, 200
AFTER = "Where the last page ended. Follow `next` rather than setting it"


def _json(model: BaseModel, status: int = 200, *, as_given: bool = False) -> Response:
    body = model.model_dump_json(exclude_unset=as_given)
    return Response(body, status, mimetype="application/json")


def _page_of(sites: SelectOfScalar[Site]) -> tuple[Sequence[Site], str | None]:
    query = sites.where(col(Site.id) > query_text("after")).order_by(col(Site.id))
    found = read().exec(query.limit(SITES_PER_PAGE + 1)).all()
    page = found[:SITES_PER_PAGE]
    more = len(found) > len(page)
    return page, url_for(request.endpoint or "", after=page[-1].id) if more else None


def _sender_time() -> datetime | None:
    """Parse X-Sender-Time, ignoring a bad value: a phone's wrong clock must not block entries."""
    try:
        return parse_instant(request.headers.get("X-Sender-Time"))
    except ValueError:
        return None


@blueprint.get("/session")
@contract(schemas.Caller)
def caller() -> Response:
    """Get the authenticated user."""
    token = generate_csrf() if g.credential.purpose == "session" else None
    who = g.user.model_dump(include=set(schemas.Caller.model_fields))
    return _json(schemas.Caller(**who, csrf_token=token))


@blueprint.get("/sites")
@contract(schemas.SiteList, after=AFTER)
def list_sites() -> Response:
    """List the sites that the caller may see."""
    page, following = _page_of(visible_sites(actor()))
    listed = [
        schemas.ListedSite(
            id=s.id, standing=Standing(s.standing).name.lower(), stopped=s.stopped, **s.profile_json
        )
        for s in page
    ]
    return _json(schemas.SiteList(sites=listed, next=following))


@blueprint.get("/sites.geojson")
@contract(SiteLayer, media_type=GEOJSON)
def sites_geojson() -> Response:
    """Get all the sites that the caller may see, as GeoJSON points."""
    return Response(site_layer(read(), actor()).model_dump_json(), mimetype=GEOJSON)


@blueprint.get("/facilities.geojson")
@contract(FacilityLayer, media_type=GEOJSON)
def facilities_geojson() -> Response:
    """Get all the facilities that the caller may see, as GeoJSON points."""
    return Response(facility_layer(read(), actor()).model_dump_json(), mimetype=GEOJSON)


def _offline_sites() -> SelectOfScalar[Site]:
    """Select the sites that a phone keeps offline. Staff get those that most need a visit."""
    first = (
        select(Site.id)
        .where(IS_CONSTRUCTION)
        .order_by(*RANKED)
        .limit(STAFF_OFFLINE_SITES)
        .correlate(None)
    )
    sites = visible_sites(actor())
    if is_manager():  # All of their own, and as many of the company's others as staff get.
        worst = sites.with_only_columns(col(Site.id)).order_by(*RANKED).limit(STAFF_OFFLINE_SITES)
        return sites.where(
            is_mine(read(), actor(), now()) | col(Site.id).in_(worst.correlate(None))
        )
    if not actor().staff:
        return sites
    due = needing_the_city().with_only_columns(col(Site.id)).limit(STAFF_OFFLINE_SITES)
    kept = col(Site.id).in_(first) | col(Site.id).in_(due.correlate(None))
    return visible_logs(actor()).where(kept)


@blueprint.get("/bundle")
@contract(schemas.Bundle, site="One site's id, for that site alone", after=AFTER)
def bundle() -> Response:
    """Get the data that the phone's forms need about the caller's sites."""
    one = query_text("site")
    page, following = (
        ([find_site(read(), actor(), one)], None) if one else _page_of(_offline_sites())
    )
    sites = [bundle_for(read(), each, actor(), now()) for each in page]
    user = schemas.BundleUser(
        email=g.user.email,
        name=g.user.name,
        staff=actor().staff,
        has_city=actor().has_city,
        may_record=[kind for kind in KINDS if actor().may_record(kind)],
        language=current_language.get(),
    )
    return _json(schemas.Bundle(now=now(), user=user, sites=sites, next=following))


@blueprint.get("/sites/<site_id>/duties")
@contract(schemas.Duties)
@speaking(ENGLISH)
def list_duties(site_id: str) -> Response:
    """List every duty as of now, as `inspector audit` gives them."""
    state = with_dry_hours(read(), site(), SiteState(load_log(read(), site(), now()), now()))
    return _json(schemas.Duties(duties=duties_of(state), on_paper=owed_on_paper(state)))


@blueprint.get("/sites/<site_id>/log")
@contract(LogFile)
@heavy
@speaking(ENGLISH)
def log_file(site_id: str) -> Response:
    """Export the log file, which `inspector audit` and `inspector import` accept as it is."""
    return _json(export_log(read(), site(), now()), as_given=True)


def _current(versions: EntryVersions, site_state: SiteState) -> schemas.CurrentEntry:
    # Omit `based_on`: a client that sends this back as a correction must not reuse the old one.
    entry = site_state.history.as_counted(versions)
    entry = ENTRY.validate_python(entry.model_dump(exclude_unset=True, exclude={"based_on"}))
    return schemas.CurrentEntry(
        label=name_of(entry, site_state),
        void=bool(versions.void),
        version=versions.latest.id,
        entry=entry,
    )


@blueprint.get("/sites/<site_id>/entry")
@contract(
    schemas.CurrentEntry,
    id="The entry's id, or that of one of its corrections",
    seen="A `version` that was read earlier, to learn what has changed",
)
def current_entry(site_id: str) -> Response:
    """Get one entry, with its corrections applied."""
    site_state = context.site_state()
    if query_text("id") not in site_state.history.first_ids:
        raise NotFound(tr("This site's log has no such entry."))
    versions = site_state.history.versions_of(query_text("id"))
    parts = VisitParts([], context.rows(), site_state, actor()).of(versions)
    gauges = [
        _current(site_state.history.versions_of(p.id), site_state)
        for p in parts
        if p.kind == "gauge"
    ]
    changed = correction_since(query_text("seen") or versions.latest.id, versions, site_state)
    more = {"gauge": gauges[0] if gauges else None, "changed": changed}
    current = _current(versions, site_state).model_copy(update=more)
    return _json(current, as_given=True)


@blueprint.post("/sites/<site_id>/entries")
@contract(schemas.Receipt, schemas.Visit)
def add_entries(site_id: str) -> Response:
    """Add one visit's entries, all or none. A retry gets the same receipt."""
    visit = validate(schemas.Visit, parse_json(request.get_data()))
    with write() as db:
        locked = context.locked_site(db)
        if "assignment_ended" in g:
            check_only_adds(visit.entries)
        done = submit.submit_entries(db, locked, actor(), visit.entries, utc_now(), _sender_time())
    stamps = [schemas.Stamp(id=r.entry_id, hash=r.hash, received=r.received) for r in done.rows]
    last = max(done.rows, key=lambda row: row.seq)
    return _json(
        schemas.Receipt(entries=stamps, length=last.seq + 1, head=last.hash),
        201 if done.added else 200,
    )


@blueprint.post("/sites/<site_id>/entries/preview")
@contract(Preview, schemas.Visit, stores=False)
def preview_entries(site_id: str) -> Response:
    """Describe what adding these entries would change, without storing them."""
    visit = validate(schemas.Visit, parse_json(request.get_data()))
    return _json(preview(read(), site(), actor(), visit.entries, now()))


@blueprint.post("/sites/<site_id>/readings")
@contract(schemas.ReadingsReceipt, schemas.LoggedReadings)
def add_readings(site_id: str) -> Response:
    """Add a rain logger's readings, all or none. The site's logger token is enough."""
    sent = validate(schemas.LoggedReadings, parse_json(request.get_data())).readings
    readings = [GaugeReading(reading.start, reading.end, reading.inches) for reading in sent]
    with write() as db:
        done = add_logged(db, context.locked_site(db), readings, utc_now())
    receipt = schemas.ReadingsReceipt(
        added=len(done.new), revised=len(done.revised), unchanged=done.same
    )
    return _json(receipt, 201 if done.new or done.revised else 200)


@blueprint.put("/sites/<site_id>/photos/<sha256>")
@accepts_file
@contract(schemas.StoredPhoto, "application/octet-stream")
def put_photo(site_id: str, sha256: str) -> Response:
    """Upload an original photo, before or after the entry that names it."""
    digest, new = originals.add_photo(runtime(), site().id, actor(), request.get_data(), sha256)
    return _json(schemas.StoredPhoto(sha256=digest), 201 if new else 200)


def _cache_for_an_hour(response: Response) -> Response:
    response.headers["Cache-Control"] = "private, max-age=3600"
    response.vary.update(["Cookie", "Authorization"])
    return response


@blueprint.get("/sites/<site_id>/photos/<sha256>")
@contract("image/*")
def get_photo(site_id: str, sha256: str) -> Response:
    """Download a photo exactly as it was uploaded."""
    photo = originals.find_photo(read(), site().id, sha256)
    return _cache_for_an_hour(downloads.original(photo))


@blueprint.get(paths.PREVIEW)
@contract("image/jpeg", size="`thumbnail` for 400 px instead of 1600")
def get_preview(site_id: str, sha256: str) -> Response:
    """Download a photo's preview: an upright JPEG without metadata."""
    photo = originals.find_photo(read(), site().id, sha256)
    return _cache_for_an_hour(downloads.asked_preview(photo))


@blueprint.get("/openapi.json")
@public
@contract("application/json")
@speaking(ENGLISH)
def openapi() -> Response:
    """Get this OpenAPI description."""
    return jsonify(describe(current_app))
