"""What the tests of one process share, so that each does not compile the same things again.

Every test has an app and a database of its own. Routes, templates and SQL compile alike for all of
them, and that was half of a test's time. A process that a test starts gets none of this.
"""

from copy import copy
from functools import lru_cache

from flask import Flask
from jinja2 import BytecodeCache
from pydantic._internal import _fields
from sqlalchemy import event
from sqlalchemy.util import LRUCache
from werkzeug.routing import Map

from inspector.accounts import passwords
from inspector.core import workers
from inspector.models import database
from inspector.web import templating

REALLY_INSIDE = workers.is_inside
REAL_HASHING, QUICK_HASHING = passwords.HASHING, "scrypt:1024:8:1"


def install(patch):
    _share_routes(patch)
    _share_templates(patch)
    _share_statements(patch)
    # For each new row, pydantic parses the signature of `list` to learn how to call it.
    remembered = lru_cache(_fields.takes_validated_data_argument)
    patch.setattr(_fields, "takes_validated_data_argument", remembered)
    patch.setattr(passwords, "HASHING", QUICK_HASHING)
    # Heavy work is done on the spot, and so by the test's clock. tests/heavy uses real workers.
    patch.setattr(workers, "is_inside", lambda: True)


def _share_routes(patch):
    """Compile each list of routes once. Apps with the same list share the result."""
    compiled = {}

    class SharedMap(Map):
        def __init__(self, **options):
            self.added = []
            super().__init__(**options)

        def add(self, rule):
            self.added.append(rule)
            self._remap = True

        def update(self):
            if not self._remap:
                return
            key = tuple((r.rule, r.endpoint, repr(r.defaults), *r.methods) for r in self.added)
            if key not in compiled:
                compiled[key] = Map(map(copy, self.added), merge_slashes=self.merge_slashes)
                compiled[key].update()
            self._matcher = compiled[key]._matcher
            self._rules_by_endpoint = compiled[key]._rules_by_endpoint
            self._remap = False

    patch.setattr(Flask, "url_map_class", SharedMap)


class _Templates(BytecodeCache, dict):
    def load_bytecode(self, bucket):
        bucket.code = self.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket):
        self[bucket.key, bucket.checksum] = bucket.code


def _share_templates(patch):
    install_templating, compiled = templating.install, _Templates()

    def with_the_cache(app):
        install_templating(app)
        app.jinja_env.bytecode_cache = compiled

    patch.setattr(templating, "install", with_the_cache)


def _share_statements(patch):
    """Share compiled SQL. SQLAlchemy keys its cache by dialect object, so share that too."""
    make_engine, dialects, compiled = database._engine, {}, LRUCache(5000)

    def with_the_cache(place):
        engine = make_engine(place)
        # A dialect learns of its server as it connects, so only then may others use it.
        event.listen(engine, "connect", lambda *_: dialects.setdefault(engine.name, engine.dialect))
        engine.dialect = dialects.get(engine.name, engine.dialect)
        engine.update_execution_options(compiled_cache=compiled)
        if engine.name == "sqlite":
            event.listen(engine, "connect", _spare_the_disk)
        return engine

    patch.setattr(database, "_engine", with_the_cache)


def _spare_the_disk(connection, _record):
    connection.execute("PRAGMA synchronous=OFF")
    # A journal in memory takes the same locks as one that is a file.
    if connection.execute("PRAGMA journal_mode").fetchone() == ("delete",):
        connection.execute("PRAGMA journal_mode=MEMORY")
