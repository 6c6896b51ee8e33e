from tests.notify.conftest import town  # noqa: F401
