"""What each release made and offered, kept in a folder of its number. All of it is sample data."""

from pathlib import Path

FOLDER = Path(__file__).parent
KNOWN, SURFACE = "known.json", "surface.txt"
