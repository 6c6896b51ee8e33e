from tests.evidence.conftest import season  # noqa: F401
