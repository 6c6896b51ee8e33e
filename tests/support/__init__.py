import os
from pathlib import Path

import pytest

SHARED = Path(__file__).parents[3] / "shared"


def shared(path):
    """Return the path of a real data file kept outside the project, or skip the test."""
    if not (SHARED / path).exists():
        pytest.skip(f"the real file ../shared/{path} is not beside this checkout")
    return SHARED / path


def service_missing(reason):
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)
