import os
from pathlib import Path

import pytest

SHARED = Path(__file__).parents[3] / "shared"


def shared(path):
    """One of the real files, which are not part of the project."""
    if not (SHARED / path).exists():
        pytest.skip(f"the real file ../shared/{path} is not beside this checkout")
    return SHARED / path


def service_missing(reason):
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)
