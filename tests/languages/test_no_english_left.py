"""Walks the demo in Spanish, to find text that was never marked for translation.

Every word on a page must be one that some translation uses. Left out are what the demo's people
typed, citations, and parts marked `lang="en"` or `translate="no"`.
"""

import ast
import re
from functools import cache

import lxml.html
import pytest
from babel.dates import get_day_names, get_month_names
from flask import url_for
from sqlmodel import select

from inspector.core.languages import catalogue
from inspector.demo import open_demo
from inspector.demo.city import PEOPLE
from inspector.models.city_settings import CitySettings
from inspector.models.tables import EntryRow, Member, Site, User
from inspector.models.values import zone_names
from inspector.rules.books.loader import FOLDER
from inspector.rules.books.translating import shipped_translations
from inspector.web.reports.printing import STATUS_CODE
from tests.languages.catalogue import ROOT
from tests.support.client import CheckedClient
from tests.support.logs import at

NAMES = "Erosion Inspector English Español AM PM CST CDT UTC kB MB"
READ = (
    "[not(ancestor::*[@lang][1][@lang='en'] or ancestor::*[@translate='no']"
    " or ancestor::script or ancestor::code or ancestor::*[contains(@class, 'secret')])]"
)
TEXTS = f"(//text() | //@title | //@placeholder | //@alt | //@aria-label | //@data-label){READ}"
# An address, a time zone, a file's name or anything with a digit is no word.
NO_WORD = re.compile(r"\S*(\d|\w[@/_.]\w)\S*|\{.*?\}")


def words_in(text):
    return set(re.findall(r"[^\W\d_]{2,}", NO_WORD.sub(" ", text).lower()))


@cache
def spanish_words():
    texts = [NAMES, *(text for key, text in catalogue("es")._catalog.items() if key)]
    texts += [text for table in shipped_translations("es").values() for text in table.values()]
    for names in (get_day_names, get_month_names):
        texts += [*names("wide", locale="es_US").values()]
        texts += [*names("abbreviated", locale="es_US").values()]
    return words_in(" ".join(texts))


@cache
def left_as_written():
    """Match what the demo's people typed, and the rulebooks' citations and sources."""
    texts = {
        cell.strip()
        for path in (ROOT / "inspector/demo").glob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
        for cell in node.value.split("|")
        if re.search(r"[A-Z].|\d \w", cell)
    }
    texts.add(CitySettings().director)
    for path in FOLDER.iterdir():
        if path.name.endswith(".toml"):
            texts |= set(re.findall(r'\b(?:citation|section|source) = "(.+?)"', path.read_text()))
    longest_first = sorted(texts, key=len, reverse=True)
    return re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, longest_first))})(?!\w)")


@cache
def english_in(text):
    if text in zone_names() or words_in(text) <= spanish_words():
        return set()
    return words_in(left_as_written().sub(" ", text)) - spanish_words()


def english_on(tree):
    texts = (" ".join(text.split()) for text in tree.xpath(TEXTS))
    return {text: english_in(text) for text in texts if english_in(text)}


def walk(client, paths):
    """Yield each page that links lead to: one of each sort on each site, and every entry."""
    seen, queue = set(), list(paths)
    while queue:
        reply = client.get(path := queue.pop(), follow_redirects=True)
        if reply.is_page:
            yield path, reply.tree
            for link in reply.tree.xpath("//a/@href[starts-with(., '/')]"):
                sort = re.sub(r"(%3A|[?&](?!key=)|#).*", "", link)
                if sort not in seen and not re.match(r"/(demo|language|api)\b|.*\.\w{3,4}$", sort):
                    seen.add(sort)
                    queue.append(link)


def join_every_crew(context):
    with context.runtime.database.write() as db:
        user = db.exec(select(User).where(User.email == PEOPLE["contractor"].email)).one()
        for site_id in db.exec(select(Site.id)).all():
            db.merge(Member(site_id=site_id, user_id=user.id))


def public_pages(app, context, crew):
    with context.runtime.database.read() as db:
        order = db.exec(select(EntryRow).where(EntryRow.kind == "stop_work")).first()
    sharing = f"/sites/{order.site_id}/evidence"
    crew.submit(sharing)
    with app.test_request_context():
        return [
            crew.get(sharing).page.select_one("a:has(.secret)")["href"],
            url_for("status.order", place=order.site_id, code=order.hash[:STATUS_CODE]),
            *map(url_for, ("auth.sign_in", "auth.forgot", "registration.start")),
            "/shared/revoked",
            "/no-such-page",
        ]


@pytest.mark.long
def test_a_crew_and_the_public_meet_no_english(tmp_path, clock):
    clock.move_to(at("2027-03-10 12:00").timestamp())  # After the end of EPA's permit.
    app, context = open_demo(tmp_path, "http://localhost")
    join_every_crew(context)
    app.test_client_class = CheckedClient
    crew, stranger = app.test_client(), app.test_client()
    for client in (crew, stranger):
        client.environ_base["HTTP_ACCEPT_LANGUAGE"] = "es"
    crew.submit("/demo", {"role": "contractor"})
    public = public_pages(app, context, crew)
    pages = dict([*walk(crew, ["/"]), *walk(stranger, public)])
    assert len(pages) > 100
    assert [path for path, tree in pages.items() if tree.get("lang") != "es"] == []
    found = {
        text: f"{path}: {text!r} has {', '.join(sorted(words))}"
        for path, tree in pages.items()
        for text, words in english_on(tree).items()
    }
    assert not found, "\n".join(found.values())


def test_english_is_found_inside_a_spanish_sentence_and_in_a_label():
    page = """<p>Plazo: tomorrow</p><input placeholder="Search"><p>Quarry Road Storage: hoy</p>
        <div lang="en"><p title="Kept">Stop work</p></div>"""
    assert english_on(lxml.html.fromstring(page)) == {
        "Plazo: tomorrow": {"tomorrow"},
        "Search": {"search"},
    }
