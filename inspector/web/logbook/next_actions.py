"""The follow-up actions that an entry's page offers to the current user."""

from collections.abc import Iterator
from typing import NamedTuple

from inspector.duties.paths import form_path
from inspector.logbook.display.form_options import option_lists
from inspector.logbook.forms import FORMS, offered
from inspector.models import entries as kinds
from inspector.models.entries import KINDS, Entry
from inspector.rules.site.requests import answer_to, unanswered
from inspector.web.context import actor, duties, site, site_state


class NextAction(NamedTuple):
    task: str
    path: str


def next_steps(entry: Entry) -> list[NextAction]:
    return [
        NextAction(FORMS[kind].task, form_path(kind, site().id, **fields))
        for kind, fields in _possible_actions(entry)
        if offered(kind, actor())
    ]


def _grant_fields(request: kinds.Request) -> dict[str, str]:
    asked = request.model_dump(mode="json", exclude=set(Entry.model_fields)) | {"ref": request.id}
    wanted = KINDS[request.granted_by].model_fields
    return {name: str(value) for name, value in asked.items() if name in wanted}


def _possible_actions(entry: Entry) -> Iterator[tuple[str, dict[str, str]]]:
    if isinstance(entry, kinds.Request) and answer_to(entry, site_state()) is None:
        yield entry.granted_by, _grant_fields(entry)
    # A repair's own page offers its review too, since its photo is there.
    subject = (
        site_state().by_id.get(entry.ref, entry)
        if isinstance(entry, kinds.Repair | kinds.Cleanup)
        else entry
    )
    if isinstance(entry, kinds.StopWork):  # A stay is ended from its order's page too.
        stays = (
            site_state().awaiting(kinds.OrderStayed, kinds.StayEnded)
            if entry in site_state().stayed_orders
            else []
        )
        yield from (("stay_ended", {"ref": stay.id}) for stay in stays if stay.ref == entry.id)
    lists = option_lists(site_state(), duties(), for_city=actor().oversees)
    for kind, form in FORMS.items():
        model = KINDS[kind]
        if (
            issubclass(model, kinds.FollowUp)
            and subject.kind in model.follows
            and kind != entry.kind
        ):
            waiting = {option.id for option in lists.get(form["ref"].source, []) if option.open}
            if subject.id in waiting:
                yield kind, {"ref": subject.id}
    if (
        isinstance(entry, kinds.StopWork)
        and entry in site_state().orders_in_force
        and not _reinspection_pending()
    ):
        yield "reinspection_requested", {}


def _reinspection_pending() -> bool:
    return any(request.kind == "reinspection_requested" for request in unanswered(site_state()))
