import json
import zipfile

import pytest

from tests.support.logs import at
from tests.support.town import digest, jpeg

NAME = "Ɗanjuma Peña-Nguyễn <b>"


@pytest.fixture
def packed(tmp_path):
    def pack(files, log=None):
        """As a forger would, with the manifest brought into line."""
        files, manifest = dict(files), json.loads(files["manifest.json"])
        if log:
            files["log.json"] = json.dumps(log).encode()
            manifest |= {"length": len(log["chain"]), "head": log["chain"][-1]["hash"]}
        manifest["files"] = {
            name: digest(data) for name, data in files.items() if name != "manifest.json"
        }
        return zipped(tmp_path, files | {"manifest.json": json.dumps(manifest).encode()})

    return pack


def zipped(folder, files):
    with zipfile.ZipFile(path := folder / "packet.zip", "w") as packet:
        for name, data in files.items():
            packet.writestr(name, data)
    return path


@pytest.fixture
def season(town, feed):
    """A storm, a repaired defect, a correction, a void, a late entry and an order."""
    town.change_site("crew", address="1 Sample Street", backup_email="backup@example.org")
    town.start_work()
    fence = town.add("control_installed", "06-01 08:00")
    feed.rain(at("06-02 15:00"), 0.62)
    town.tick("06-03 09:00")
    town.photos = [digest(jpeg(colour)) for colour in ("red", "green", "blue")]
    for colour in ("red", "green", "blue"):
        town.put_photo(jpeg(colour))
    checks = [{"ref": fence, "result": "needs_repair", "found": "gap"}]
    town.add("defect", id="gap", ref=fence, note="Gap; call 262-555-0142", photos=town.photos[:1])
    signed = {"inspector": NAME, "checks": checks, "certification": "It is true."}
    town.round = town.add("inspection", phase="Clearing", photos=town.photos[2:], **signed)
    town.add("inspection", corrects=town.round, photos=town.photos[2:], **signed)
    town.tick("06-10 09:00")
    town.add("repair", "06-04 08:00", ref="gap", note="=1+1", photos=[town.photos[1], "f" * 64])
    town.add("inspection")
    town.add("void", ref=town.add("stockpile"))
    town.add("stop_work")
    town.browser("staff").fill(
        f"/sites/{town.site}/complaint", words="Secret", complainant="Secret"
    )
    town.tick("06-14 09:00")
    return town
