"""The sample city. Everything in it is invented, and nothing in it leaves this machine."""

from pathlib import Path

from flask import Flask

from inspector.core.runtime import Runtime, utc_now
from inspector.demo import views
from inspector.demo.city import ROLES, build_city
from inspector.demo.parcels import add_parcels
from inspector.demo.phone import DemoSettings, add_phone
from inspector.demo.records import add_records_request
from inspector.demo.weather import SampleWeather
from inspector.jobs.job import JobContext
from inspector.jobs.schedule import sweep
from inspector.web.app import create_app


def open_demo(folder: Path, base_url: str) -> tuple[Flask, JobContext]:
    # Built without reading the environment, so a real database or mail server is never touched.
    runtime = Runtime.open(
        DemoSettings.model_construct(
            data=folder,
            base_url=base_url,
            mrms_url="off",
            iem_url="off",
            nws_url="off",
            tiles_url=views.TILES,
        )
    )
    weather = SampleWeather(utc_now())
    build_city(runtime, weather, utc_now())
    add_parcels(runtime, utc_now())
    add_phone(runtime, ROLES["contractor"].person.email, utc_now())
    context = JobContext(runtime, weather.feeds())
    list(sweep(context))
    add_records_request(runtime, utc_now())
    return demo_app(runtime), context


def demo_app(runtime: Runtime) -> Flask:
    app = create_app(runtime)
    # Cookies ignore ports, so the demo must not sign anyone out of a real server beside it.
    app.config.update(DEMO=ROLES, FACTORY=demo_app, SESSION_COOKIE_NAME="inspector_demo")
    app.register_blueprint(views.blueprint)
    return app
