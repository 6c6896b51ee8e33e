"""What the tests of one process share, so that each does not compile the same things again.

Every test has an app and a database of its own. Routes, templates and SQL compile alike for all of
them, and that was half of a test's time. A process that a test starts gets none of this.
"""

from jinja2 import BytecodeCache
from sqlalchemy import event
from sqlalchemy.util import LRUCache
from werkzeug.routing import Rule

from inspector.accounts import passwords
from inspector.models import database
from inspector.web import templating

REAL_HASHING, QUICK_HASHING = passwords.HASHING, "scrypt:1024:8:1"


def install(patch):
    _share_routes(patch)
    _share_templates(patch)
    _share_statements(patch)
    patch.setattr(passwords, "HASHING", QUICK_HASHING)


def _share_routes(patch):
    compile_builder, builders = Rule._compile_builder, {}

    def compiled_once(rule, append_unknown=True):
        key = rule.rule, repr(rule.defaults), append_unknown
        if key not in builders:
            builders[key] = compile_builder(rule, append_unknown)
        return builders[key]

    patch.setattr(Rule, "_compile_builder", compiled_once)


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
        if engine.name == "sqlite":
            engine.dialect = dialects.setdefault(engine.name, engine.dialect)
            engine.update_execution_options(compiled_cache=compiled)
            event.listen(engine, "connect", lambda db, _: db.execute("PRAGMA synchronous=OFF"))
        return engine

    patch.setattr(database, "_engine", with_the_cache)
