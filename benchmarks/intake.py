"""Times a new client beside 1,000 stalled ones, and a preview of the largest image of each kind.

Memory is the peak of a fresh process. It needs Linux, and makes its images once, in `.tools/`.
"""

import os
import resource
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from http.client import HTTPConnection
from pathlib import Path

from PIL import Image

from benchmarks.memory import peak_mb
from inspector.logbook.photos import imaging

IMAGES = Path(__file__).parents[1] / ".tools" / "intake"
PHONE, LARGEST = (8160, 6144), (16320, 12240)
FAST_HEIC = {"enc_params": {"preset": "ultrafast"}, "quality": 30, "tile_size": 512}
KINDS = {
    "50 MP.jpg": ("YCbCr", PHONE, {}),
    "50 MP progressive.jpg": ("YCbCr", PHONE, {"progressive": True}),
    "50 MP CMYK.jpg": ("CMYK", PHONE, {}),
    "200 MP.jpg": ("YCbCr", LARGEST, {}),
    "200 MP progressive.jpg": ("YCbCr", LARGEST, {"progressive": True}),
    "50 MP.heic": ("RGB", PHONE, FAST_HEIC | {"chroma": 420}),
    "50 MP transparent.png": ("RGBA", PHONE, {"compress_level": 1}),
    "50 MP 16-bit.png": ("I;16", PHONE, {"compress_level": 1}),
    "50 MP.webp": ("RGB", PHONE, {"method": 0}),
    "15 MP.webp": ("RGB", (4500, 3375), {"method": 0}),
    "24 MP.avif": ("RGB", (5712, 4284), {"speed": 10}),
    "50 MP.gif": ("P", PHONE, {"optimize": False, "disposal": 2}),
    "50 MP.tif": ("RGB", PHONE, {"compression": "packbits"}),
}
CROWD = 1000
STALLS = {
    "nothing": None,
    "idle connections": b"",
    "stalled uploads": b"PUT / HTTP/1.1\r\nContent-Length: 9000000\r\n\r\n" + bytes(100_000),
}


def fetch_seconds(port: int) -> float:
    began, line = time.perf_counter(), HTTPConnection("127.0.0.1", port, timeout=20)
    line.request("GET", "/manifest.webmanifest")
    reply = line.getresponse()
    assert reply.status == 200
    assert reply.read()
    line.close()
    return time.perf_counter() - began


def crowd(port: int, server: int) -> None:
    fetch_seconds(port)
    for name, sent in STALLS.items():
        with ExitStack() as lines:
            for _ in range(0 if sent is None else CROWD):
                lines.enter_context(socket.create_connection(("127.0.0.1", port))).sendall(sent)
            first, *later = (fetch_seconds(port) for _ in range(100))
        usual = sorted(later)[len(later) // 2] * 1000
        print(f"beside {name:17} {first:5.2f} s, then {usual:.1f} ms {peak_mb(server):5} MB")


def connections(files: int) -> None:
    print(f"A new client and {CROWD:,} others, where the server may open {files:,} files")
    own = {name: text for name, text in os.environ.items() if not name.startswith("INSPECTOR_")}
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(
            [sys.executable, "-m", "inspector", "serve", "--no-jobs", "--port", "0"],
            env=own | {"INSPECTOR_DATA": folder, "INSPECTOR_LOG_LEVEL": "error"},
            stdout=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (256, files)),
        ) as server,
    ):
        try:
            crowd(int(server.stdout.readline().rpartition(":")[2]), server.pid)
        finally:
            server.kill()


def make(path: Path) -> None:
    import pillow_heif

    pillow_heif.register_heif_opener()
    mode, size, options = KINDS[path.name]
    IMAGES.mkdir(parents=True, exist_ok=True)
    Image.linear_gradient("L").convert(mode).resize(size, 0).save(path, **options)


def preview(path: Path) -> None:
    began, result = time.process_time(), imaging.make_previews(path.read_bytes())
    made = "thumbnail" if result.from_thumbnail else "preview" if result.previews else "no preview"
    print(f"{path.name:24} {time.process_time() - began:5.2f} s {peak_mb(os.getpid()):5} MB {made}")


def main() -> None:
    sys.stdout.reconfigure(line_buffering=True)
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    for files in (4096, 256):
        connections(files)
    print("A preview, in processor time")
    for path in (IMAGES / name for name in KINDS):
        if not path.exists():
            make(path)
        subprocess.run([sys.executable, "-m", "benchmarks.intake", path], check=True)


if __name__ == "__main__":
    preview(Path(sys.argv[1])) if sys.argv[1:] else main()
