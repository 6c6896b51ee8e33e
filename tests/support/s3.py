"""A real S3 server of the tests' own: SeaweedFS, on loopback."""

import itertools
import json
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack, suppress
from datetime import timedelta
from pathlib import Path

from obstore.exceptions import BaseError
from obstore.store import S3Store

from tests.support import service_missing
from tests.support.commands import eventually

INSTALLED = Path(__file__).parents[2] / ".tools" / "seaweedfs" / "bin"
KEY, SECRET, BUCKET = "inspector", "a secret for tests", "photos"
IDENTITY = {
    "name": KEY,
    "credentials": [{"accessKey": KEY, "secretKey": SECRET}],
    "actions": ["Admin", "Read", "Write", "List"],
}
PORTS = [
    f"{part}.port{protocol}"
    for part in ("master", "volume", "filer", "s3")
    for protocol in ("", ".grpc")
]
OPTIONS = {
    "ip": "127.0.0.1",
    "ip.bind": "127.0.0.1",
    "master.telemetry": "false",
    "master.volumeSizeLimitMB": 256,
    "volume.max": 64,
    "s3": "true",
    "s3.port.iceberg": 0,
}


def _free_ports(names):
    with ExitStack() as held:
        listeners = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in names]
        return {name: one.getsockname()[1] for name, one in zip(names, listeners, strict=True)}


class S3Server:
    """An S3 server that runs inside a `with`. `environment` has the variables to reach it."""

    def __init__(self):
        self.ports, self.numbers = _free_ports(PORTS), itertools.count()
        self.endpoint = f"http://127.0.0.1:{self.ports['s3.port']}"
        self.environment = {
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_ALLOW_HTTP": "true",
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
        }

    def __enter__(self):
        self.program = shutil.which("weed", path=INSTALLED) or shutil.which("weed")
        if not self.program:
            service_missing("SeaweedFS is not installed: run `make seaweedfs`")
        self.folder = Path(tempfile.mkdtemp(prefix="s3-"))
        (self.folder / "s3.json").write_text(json.dumps({"identities": [IDENTITY]}))
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        places = {"dir": ".", "s3.config": "s3.json"}
        places |= {f"{part}.localSocket": self.folder / part for part in ("filer", "s3")}
        options = [f"-{name}={value}" for name, value in (OPTIONS | self.ports | places).items()]
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                [self.program, "server", *options], cwd=self.folder, stdout=log, stderr=log
            )
        eventually(self._takes_a_file, 120)

    def stop(self):
        self.process.kill()
        self.process.wait()

    def _takes_a_file(self):
        """Write two files: the first makes the bucket, and a new server delays the second 20 s."""
        assert self.process.poll() is None, (self.folder / "log").read_text()[-2000:]
        with suppress(BaseError, OSError):
            store = S3Store(
                BUCKET,
                endpoint=self.endpoint,
                access_key_id=KEY,
                secret_access_key=SECRET,
                client_options={"allow_http": True, "timeout": timedelta(seconds=60)},
                retry_config={"max_retries": 0},
            )
            return all(store.put(name, bytes(4096)) for name in ("ready", "steady"))

    def new_place(self):
        return f"s3://{BUCKET}/test{next(self.numbers)}"
