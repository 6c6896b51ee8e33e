from tests.notify.conftest import town  # noqa: F401
from tests.rain.test_grids import grids, use  # noqa: F401
