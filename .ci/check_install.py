"""Installs the product outside the checkout, from a wheel and from a git URL, and uses it.

It does both on the oldest and the newest Python of the classifiers in pyproject.toml.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir, contextmanager
from pathlib import Path

import httpx

ROOT = Path(__file__).resolve().parents[1]
UV = (sys.executable, "-m", "uv", "--no-python-downloads")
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


def claimed_pythons() -> list[str]:
    classifiers = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["classifiers"]
    return re.findall(r"Python :: (3\.\d+)", " ".join(classifiers))


def find_python(version: str) -> str | Path:
    """Return the machine's own, or else conda-forge's."""
    found = subprocess.run([*UV, "python", "find", version], capture_output=True, text=True)
    if found.stdout.strip():
        return found.stdout.strip()
    prefix = ROOT / ".tools" / f"python{version}"
    if not (prefix / "bin/python").exists():
        run("micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", f"python={version}")
    return prefix / "bin/python"


def check(version: str, wheel: Path) -> None:
    python, pins = find_python(version), ROOT / ".ci/constraints.txt"
    for name, source in {"a wheel": wheel, "a git URL": f"git+{ROOT.as_uri()}"}.items():
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            tools = Path(folder) / "venv/bin"
            run(*UV, "venv", "--quiet", "--seed", "--python", python, "venv")
            # The dependencies take pip a minute. The product itself is installed as users do it.
            needed = ("-r", ROOT / "pyproject.toml", "-c", pins)
            run(*UV, "pip", "install", "--quiet", "--python", tools / "python", *needed)
            run(tools / "pip", "install", "--quiet", source)
            os.environ["INSPECTOR_DATA"] = "data"
            check_serve(tools / "inspector")
            if source == wheel:
                check_demo(tools / "inspector")
            print(f"{run(tools / 'python', '--version')}, from {name}: it works.", flush=True)


def main() -> None:
    for name in [name for name in os.environ if name.startswith(("INSPECTOR_", "PYTHON"))]:
        del os.environ[name]
    os.environ.update({f"INSPECTOR_{feed}_URL": "off" for feed in ("MRMS", "IEM", "NWS")})
    os.environ["INSPECTOR_LOG_LEVEL"] = "warning"
    oldest, *_, newest = claimed_pythons()
    with tempfile.TemporaryDirectory() as built, ProcessPoolExecutor(2) as pool:
        run(*UV, "build", "--quiet", "--out-dir", built, ROOT)
        (wheel,) = Path(built).glob("*.whl")
        list(pool.map(check, (oldest, newest), (wheel, wheel)))


if __name__ == "__main__":
    main()
