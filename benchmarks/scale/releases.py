"""The code under measurement: this checkout, or a released commit in its own environment."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RELEASED = "a4af6660213ac6382c7b3f925b27f22e5ea2dfd1"


@dataclass(frozen=True)
class Release:
    name: str
    tree: Path
    python: Path


CHECKOUT = Release("this checkout", ROOT, Path(sys.executable))


def installed(commit: str) -> Release:
    """Unpack and install a commit under `.tools`, once."""
    tree = ROOT / ".tools" / commit[:7]
    python = tree / ".venv/bin/python"
    if not (tree / "ready").exists():
        tree.mkdir(parents=True, exist_ok=True)
        archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=tree, check=True)
        for arguments in (
            (sys.executable, "-m", "venv", ".venv"),
            (python, "-m", "pip", "install", "-qc", ".ci/constraints.txt", "-e.[postgres,bench]"),
            (python, "-m", "compileall", "-q", "inspector", "models", "jobs"),
        ):
            subprocess.run(arguments, cwd=tree, check=True)
        (tree / "ready").touch()
    return Release(commit[:7], tree, python)
