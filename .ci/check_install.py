"""Installs the product outside the checkout, from a wheel and from a git URL, and uses it."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx

ROOT = Path(__file__).resolve().parents[1]
LOG = {
    "format": 1,
    "site": {"name": "Install check", "timezone": "America/Chicago", "rulebooks": ["whitewater"]},
    "entries": [{"id": "go", "kind": "work_started", "at": "2026-06-01T07:00:00-05:00"}],
}


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


@contextmanager
def serving(*command: str | Path) -> Iterator[httpx.Client]:
    with subprocess.Popen([*command, "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            lines = server.stdout or ()
            url = next(found[0] for line in lines if (found := re.search(r"http://\S+", line)))
            with httpx.Client(base_url=url, trust_env=False, follow_redirects=True) as http:
                yield http
        finally:
            server.terminate()


def check_serve(inspector: Path) -> None:
    run(inspector, "user", "add", "a@example.org", "--name", "A", "--role", "contractor")
    Path("log.json").write_text(json.dumps(LOG))
    site = run(inspector, "import", "log.json", "--member", "a@example.org")
    token = {"Authorization": f"Bearer {run(inspector, 'token', 'a@example.org')}"}
    with serving(inspector, "serve") as http:
        assert "whitewater.weekly" in http.get(f"/api/v1/sites/{site}/duties", headers=token).text
        assert "Sign in" in http.get("/").text
        for asset in re.findall(r'"(/(?:static|scripts)/[^"]+)"', http.get("/worker.js").text):
            http.get(asset).raise_for_status()
        give_up = time.monotonic() + 60
        while http.get("/healthz").status_code != 200:
            assert time.monotonic() < give_up, "the jobs never ran"
            time.sleep(0.2)
        run(inspector, "backup", "backup.zip")
    check_restore(inspector, site)


def check_restore(inspector: Path, site: str) -> None:
    """The restored site's packet must hold the receipt of the first one's."""
    exported = run(inspector, "export", site, "--out", "packet.zip")
    os.environ["INSPECTOR_DATA"] += "-restored"
    run(inspector, "restore", "backup.zip")
    assert run(inspector, "export", site, "--out", "packet.zip").split()[:8] == exported.split()[:8]
    run(inspector, "verify", "packet.zip", "--receipt", re.findall(r"hash: (\w+)", exported)[0])


def check_demo(inspector: Path) -> None:
    with serving(inspector, "demo") as http:
        assert "Sample data" in http.get("/").text
        assert "Stop-work order" in http.get("/demo/mail").text


def main() -> None:
    for name in [name for name in os.environ if name.startswith("INSPECTOR_")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.chdir(folder)
        run(sys.executable, "-m", "build", "--outdir", "dist", ROOT)
        sources = {"wheel": next(folder.glob("dist/*.whl")), "git": f"git+{ROOT.as_uri()}"}
        for name, source in sources.items():
            run(sys.executable, "-m", "venv", name)
            tools = folder / name / "bin"
            run(tools / "pip", "install", "--quiet", "-c", ROOT / ".ci/constraints.txt", source)
            os.environ.update(
                {f"INSPECTOR_{feed}_URL": "off" for feed in ("MRMS", "IEM", "NWS")},
                INSPECTOR_DATA=f"{name}-data",
            )
            check_serve(tools / "inspector")
            check_demo(tools / "inspector")
            print(f"Installed from {name}: serve and demo work.")
        os.chdir(ROOT)


if __name__ == "__main__":
    main()
