"""A stock Django admin over our own entries, on waitress with as many threads as we use.

It takes the database's address. It prints its own, and then a signed-in cookie.
"""

import sys
from urllib.parse import urlsplit

import django
from django.conf import settings
from waitress.server import create_server

LIST = "/scale/entry/"
APPS = ("admin", "auth", "contenttypes", "sessions", "messages", "staticfiles")
# As `django-admin startproject` has them.
MIDDLEWARE = (
    "middleware.security.SecurityMiddleware",
    "contrib.sessions.middleware.SessionMiddleware",
    "middleware.common.CommonMiddleware",
    "middleware.csrf.CsrfViewMiddleware",
    "contrib.auth.middleware.AuthenticationMiddleware",
    "contrib.messages.middleware.MessageMiddleware",
    "middleware.clickjacking.XFrameOptionsMiddleware",
)
PROCESSORS = (
    "template.context_processors.request",
    "contrib.auth.context_processors.auth",
    "contrib.messages.context_processors.messages",
)
urlpatterns: list[object] = []


def configure(url: str) -> None:
    parts = urlsplit(url)
    database = {"NAME": parts.path[1:], "USER": parts.username, "HOST": parts.hostname}
    # Kept connections are not Django's default, but ours are kept too.
    database |= {
        "PORT": parts.port,
        "ENGINE": "django.db.backends.postgresql",
        "CONN_MAX_AGE": None,
    }
    templates = {"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}
    templates["OPTIONS"] = {"context_processors": [f"django.{name}" for name in PROCESSORS]}
    settings.configure(
        SECRET_KEY="for the benchmark alone",
        ALLOWED_HOSTS=["127.0.0.1"],
        ROOT_URLCONF=__name__,
        STATIC_URL="/static/",
        DATABASES={"default": database},
        INSTALLED_APPS=[*(f"django.contrib.{name}" for name in APPS), "benchmarks.scale"],
        MIDDLEWARE=[f"django.{name}" for name in MIDDLEWARE],
        TEMPLATES=[templates],
    )
    django.setup()


def register() -> None:
    from django.contrib import admin
    from django.db import models
    from django.urls import path

    class Entry(models.Model):
        hash = models.TextField(primary_key=True)  # The admin cannot take a key of two columns.
        site_id, entry_id, kind, sealed = (models.TextField() for _ in range(4))
        seq, at, received = models.IntegerField(), models.DateTimeField(), models.DateTimeField()

        class Meta:
            app_label, db_table, managed = "scale", "entries", False
            # Our own key's order, so that its list is read from an index and not sorted.
            ordering = unique_together = ("site_id", "seq")

    shown = ("entry_id", "site_id", "kind", "at", "received")
    admin.site.register(Entry, list_display=shown, list_per_page=50)
    urlpatterns.append(path("", admin.site.urls))


def sign_in() -> str:
    from django.contrib.auth.models import User
    from django.core.management import call_command
    from django.test import Client

    call_command("migrate", verbosity=0)
    admin, _ = User.objects.get_or_create(username="admin", is_staff=True, is_superuser=True)
    (client := Client()).force_login(admin)
    return f"sessionid={client.cookies['sessionid'].value}"


if __name__ == "__main__":
    import logging

    from django.core.wsgi import get_wsgi_application

    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    configure(sys.argv[1])
    register()
    cookie = sign_in()
    server = create_server(get_wsgi_application(), host="127.0.0.1", port=0, threads=8)
    print(f"http://127.0.0.1:{server.effective_port}\n{cookie}", flush=True)
    server.run()
