from tests.sweeps.conftest import town  # noqa: F401
