"""Pages across sites: a crew's day, and the list of sites."""

from collections.abc import Sequence

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue
from sqlmodel import col

from inspector.duties.cache import unclosed_duties
from inspector.models.tables import Site
from inspector.rain.forecasts import outlooks_for
from inspector.rules.duty import Duty
from inspector.rules.duty_groups import group_duties
from inspector.rules.site.standing import Standing, standing_of_duty
from inspector.web.companies.context import invited_by
from inspector.web.context import actor, now, query_text, read
from inspector.web.duties import agenda
from inspector.web.duties.covers import cover_photos
from inspector.web.duties.listed_sites import listed_sites
from inspector.web.enforcement import today
from inspector.web.filters import chosen_sites, chosen_standing, tally

blueprint = Blueprint("home", __name__)


def _pressing(unclosed: Sequence[Duty]) -> list[Duty]:
    """Return a site's overdue duties, worst first, or else its next one. Twins count once."""
    moment, overdue = now(), [duty for duty in unclosed if duty.status == "overdue"]
    duties = [group.duty for group in group_duties(overdue or unclosed)]
    duties.sort(key=lambda duty: standing_of_duty(duty, moment))
    return duties if overdue else duties[:1]


@blueprint.get("/")
def home() -> ResponseReturnValue:
    if actor().staff:
        return today.ranked()
    page = agenda.open_sites()
    coming = {key: found[0] for key, found in outlooks_for(read(), page.items, now()).items()}
    rows = agenda.site_rows(page.items)
    weather, thaw_signs = agenda.weather(rows, coming)
    repairs = [t for row in rows for t in row.tasks if t.duty.is_repair and not t.duty.reported]
    wet = {key for key, outlook in coming.items() if outlook.heavy}
    return render_template(
        "duties/home.html",
        page=page,
        rows=rows,
        whose=agenda.mine_or_all(),
        invited=invited_by(),
        repairs=repairs,
        to_check=[task for task in repairs if task.duty.reported_by],
        before_rain=[t for t in repairs if t.site.id in wet and not t.duty.reported_by],
        covers=cover_photos(page.items),
        weather=weather,
        thaw_signs=thaw_signs,
    )


@blueprint.get("/sites")
def sites() -> ResponseReturnValue:
    page = listed_sites(chosen_sites())
    unclosed = unclosed_duties(read(), [site.id for site in page.items], now())
    return render_template(
        "sites/list.html",
        counts={Standing(standing): number for standing, number in tally(col(Site.standing))},
        page=page,
        lines={site_id: _pressing(duties) for site_id, duties in unclosed.items()},
        chosen=chosen_standing(),
        search=query_text("q"),
    )
