import subprocess
import sys

import pytest

# Each takes megabytes, so it is imported inside the function that needs it.
IMPORTED_LATE = {
    *("PIL", "apprise", "charset_normalizer", "cryptography", "httpx", "icalendar", "openpyxl"),
    *("pillow_heif", "pyotp", "pypdfium2", "pyproj", "python_calamine", "reportlab", "segno"),
    *("shapefile", "tzfpy", "zxcvbn"),
}
START = """
import sys
import inspector.cli.serving, inspector.jobs.schedule, inspector.web.server
from inspector.core.runtime import Runtime
from inspector.core.settings import load_settings
from inspector.web.app import create_app

create_app(Runtime.open(load_settings()))
print(*sys.modules)
"""


@pytest.mark.stores
def test_a_server_starts_without_the_libraries_that_it_seldom_needs():
    loaded = set(subprocess.check_output([sys.executable, "-c", START], text=True).split())
    assert "inspector.web.reports.printing" in loaded
    assert loaded & IMPORTED_LATE == set()
