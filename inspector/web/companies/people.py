"""A company's people: inviting them, their roles, and leaving."""

from collections import Counter

from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue
from sqlmodel import Session, col, select
from wtforms import BooleanField

from inspector.companies import invitations, leaving
from inspector.companies.people import people_of
from inspector.companies.sites import sites_of
from inspector.core.errors import Invalid, NotFound
from inspector.core.languages import tr, tr_later, tr_plural
from inspector.duties.assignments import not_ended
from inspector.duties.recipients import responsible_for
from inspector.models.tables import Assignment, CompanyPerson, User
from inspector.web.companies.context import company, locked_company, position, require_manager
from inspector.web.companies.membership import CompanyForm
from inspector.web.context import actor, can_mail, now, read, write
from inspector.web.forms.base import PostForm, form_page, prose, saving
from inspector.web.forms.repeats import claim_form

blueprint = Blueprint("company_people", __name__, url_prefix="/company/people")
PERSON = "/<int(max=2147483647):user_id>"


@blueprint.before_request
def require_company() -> ResponseReturnValue | None:
    """A second tap on Leave comes from someone who is no longer in the company."""
    if not position() and request.path == url_for(".remove", user_id=actor().id):
        return redirect(url_for("home.home"))
    company()
    return None


class InviteForm(PostForm):
    people = prose(
        tr_later("Names and email addresses"),
        tr_later("One person on each line. You can paste from a spreadsheet."),
        required=True,
    )
    manager = BooleanField(tr_later("They are managers, and see every site"))


@blueprint.route("", methods=["GET", "POST"])
def listing() -> ResponseReturnValue:
    form = InviteForm()
    form.people.render_kw = {"rows": 6, "placeholder": "Sam Lee, sam@example.com"}
    if form.is_valid_post():
        with saving(form) as db:
            claim_form(db, url_for(".listing"))
            own, people = locked_company(db), invitations.read_people(form.people.data or "")
            sent = sum(
                invitations.invite(db, actor(), own, person, now(), manager=form.manager.data)
                for person in sorted(people, key=lambda person: person.email)
            )
            _say_invited(sent)
            return redirect(url_for(".listing"))
    regular = (Assignment.company_id == company().id, ~col(Assignment.covers), not_ended(now()))
    return form_page(
        "companies/people.html",
        form,
        people=people_of(read(), company().id),
        sites=Counter(read().exec(select(Assignment.user_id).where(*regular))),
    )


def _say_invited(number: int) -> None:
    if not number:
        raise Invalid.field("people", tr("They are in the company already."))
    if can_mail():
        flash(
            tr_plural(
                "{n} invitation is in the outbox.", "{n} invitations are in the outbox.", number
            )
        )
    else:
        advice = tr(
            "They are listed, but this server cannot send email. An admin can give each a "
            "password link. They then accept on Today."
        )
        flash(advice, "warn")


def _person(db: Session, user_id: int) -> CompanyPerson:
    own = locked_company(db, manager=user_id != actor().id)
    if (person := db.get(CompanyPerson, (own.id, user_id))) is None:
        raise NotFound(tr("That person is not in the company."))
    return person


@blueprint.post(f"{PERSON}/role")
def role(user_id: int) -> ResponseReturnValue:
    with write() as db:
        claim_form(db, url_for(".listing"))
        locked_company(db)
        manager = request.form.get("role") == "manager"
        leaving.set_manager(db, _person(db, user_id), now(), manager=manager)
    flash(tr("Their role is changed."))
    return redirect(url_for(".listing"))


@blueprint.post(f"{PERSON}/remove")
def remove(user_id: int) -> ResponseReturnValue:
    if user_id == actor().id:
        with write() as db:
            leaving.remove_person(db, _person(db, user_id), now())
        flash(tr("You have left the company."))
        return redirect(url_for("home.home"))
    with write() as db:
        claim_form(db, url_for(".listing"))
        ended = leaving.remove_person(db, _person(db, user_id), now())
    flash(tr("Removed from the company. Their entries stay in the logs."))
    if ended:
        advice = tr(
            "A regulator's link or a rain logger's token that they made has ended. "
            "Make a new one at: {sites}.",
            sites=", ".join(site.name for site in ended),
        )
        flash(advice, "warn")
    _warn_if_still_named(read().get_one(User, user_id))
    return redirect(url_for(".listing"))


def _warn_if_still_named(user: User) -> None:
    """Mail goes to the addresses in a site's details, whether or not they can open its log."""
    named = [
        site.name
        for _, site in sites_of(read(), company().id)
        if not site.closed_at and user.email in (*responsible_for(site), site.profile.backup_email)
    ]
    if named:
        advice = tr(
            "{email} still gets mail about these sites, until you change their details: {sites}.",
            email=user.email,
            sites=", ".join(named),
        )
        flash(advice, "warn")


@blueprint.route("/name", methods=["GET", "POST"])
def rename() -> ResponseReturnValue:
    require_manager()
    form = CompanyForm(company_name=company().name)
    if form.is_valid_post():
        with saving(form) as db:
            locked_company(db).name = form.company_name.data or ""
            return redirect(url_for(".listing"))
    return form_page("companies/rename.html", form)
