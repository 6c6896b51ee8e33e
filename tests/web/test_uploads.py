"""Whatever is uploaded, no route hands it back as something that a browser would run."""

import io
from urllib.parse import urlsplit

import pytest

from tests.support.permits import Applicant
from tests.support.town import digest, jpeg, pdf
from tests.web.test_routes import routes

SCRIPT = b"<script>document.title = 'ran'</script>"
HTML = b"<!doctype html><html>" + SCRIPT
SVG = b'<svg xmlns="http://www.w3.org/2000/svg">' + SCRIPT + b"</svg>"
# Each is a file of its kind, and a page too.
POLYGLOTS = {
    "jpeg": jpeg(comment=HTML) + HTML,
    "gif": b"GIF89a" + HTML,
    "svg-as-avif": b"<!--ftypavif-->" + SVG,
    "pdf": HTML + pdf(1),
}
FILE_ROUTES = {
    *("api.get_photo", "api.get_preview", "applications.document"),
    *("casework.photo", "shared.photo", "city_settings.logo"),
}


def upload_everywhere(town, data, name):
    """Returns the secret of the regulator's link."""
    site, crew = f"/sites/{town.site}", town.browser()
    town.put_photo(data)
    town.add("defect", photos=[digest(data)])
    crew.submit(f"{site}/plan", {"file": (io.BytesIO(data), name)})
    town.browser("staff").fill(f"{site}/complaint", words="Mud", files=(io.BytesIO(data), name))
    town.browser("admin").fill("/admin/settings/letterhead", file=(io.BytesIO(data), name))
    applicant = Applicant(town, "erosion")
    applicant.attach(data, name, "other")
    applicant.submit()
    link = crew.submit(f"{site}/evidence", follow_redirects=True).page.code.text
    return urlsplit(link).path.rpartition("/")[2]


def files_served(town, data, name):
    secret, admin = upload_everywhere(town, data, name), town.browser("admin")
    for rule, method, path in routes(town, sha256=digest(data), secret=secret):
        if method == "GET" and (
            "sha256" in rule.arguments or rule.endpoint == "city_settings.logo"
        ):
            for query in ("", "?original&whole"):
                if (reply := admin.get(path + query)).status_code == 200:
                    yield rule.endpoint, reply


@pytest.mark.long
@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (POLYGLOTS["jpeg"], FILE_ROUTES),
        (POLYGLOTS["gif"], {"api.get_photo", "applications.document", "casework.photo"}),
        (POLYGLOTS["svg-as-avif"], {"api.get_photo", "applications.document", "casework.photo"}),
        (POLYGLOTS["pdf"], {"api.get_photo", "applications.document"}),
        (HTML, {"applications.document"}),
        (SVG, {"applications.document"}),
    ],
    ids=[*POLYGLOTS, "html", "svg"],
)
def test_an_upload_comes_back_inert(town, data, expected):
    served = list(files_served(town, data, "pagé; 1.html"))
    assert {endpoint for endpoint, _ in served} == expected
    for endpoint, reply in served:
        headers, is_picture = reply.headers, reply.mimetype.startswith("image/")
        assert headers["Content-Security-Policy"].endswith("; sandbox"), endpoint
        assert headers["X-Content-Type-Options"] == "nosniff"
        assert "html" not in reply.mimetype
        assert "xml" not in reply.mimetype
        assert headers["Content-Disposition"].startswith("inline" if is_picture else "attachment")
        unknown = reply.mimetype == "application/octet-stream"
        assert headers["Content-Disposition"].endswith(".html") == unknown
