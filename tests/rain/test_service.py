"""The feeds' HTTP client: redirects, certificates and causes."""

import ssl

import pytest
import trustme

from inspector.rain.feeds import service
from inspector.rain.feeds.service import FeedError, Service
from tests.support.commands import run
from tests.support.feed import RainService
from tests.support.mail import free_port

POINT = "/points/42.8,-88.7"


@pytest.mark.parametrize("absolute", [False, True])
def test_a_redirect_within_the_service_is_followed(feed, absolute):
    moved = f"{feed.url * absolute}/gridpoints/MKX/1,1"
    feed.faults["points"] = lambda _: (301, "", ("Location", moved))
    assert b"updateTime" in Service(feed.url, "").get(POINT)


def test_a_redirect_to_another_service_or_in_a_circle_is_not(feed):
    with RainService() as other:
        feed.faults["points"] = lambda _: (302, "", ("Location", other.url + POINT))
        with pytest.raises(FeedError, match=f"another service, at {other.url}/"):
            Service(feed.url, "").get(POINT)
        assert other.asked["points"] == []
    feed.faults["points"] = lambda _: (302, "", ("Location", POINT))
    with pytest.raises(FeedError, match="too many times"):
        Service(feed.url, "").get(POINT)


def test_the_systems_certificates_are_trusted_and_the_doctor_names_one_that_is_not(
    monkeypatch, tmp_path
):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setattr(service, "_certificates", service._certificates.__wrapped__)
    secure = RainService()
    secure.socket = context.wrap_socket(secure.socket, server_side=True)
    monkeypatch.setenv("INSPECTOR_IEM_URL", secure.url.replace("http", "https"))
    with secure:
        refused = run("doctor").stdout
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        assert "ok     Stage IV radar: 24 hours" in run("doctor").stdout
    assert "certificate verify failed" in refused
    assert "add its certificate to the system's" in refused


def test_the_doctor_gives_the_systems_cause_and_the_services_own_words(feed, monkeypatch):
    monkeypatch.setenv("INSPECTOR_MRMS_URL", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("INSPECTOR_NWS_URL", feed.url)
    feed.faults["points"] = lambda _: (404, '{"title": "Not Found", "detail": "No data there"}')
    said = run("doctor").stdout
    assert "Connection refused" in said
    assert "It answered 404. It said: No data there" in said
