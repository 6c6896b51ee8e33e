"""Workbooks and other zips that would cost far more than their size."""

import io
import re
import subprocess
import zipfile

import pytest

from inspector.core.errors import Invalid, TooLarge, UserError
from inspector.evidence.archive import open_archive
from inspector.gis.zipped import read_zip
from inspector.tabular import workbooks
from tests.support.tables import ods, workbook
from tests.support.zips import unzipped


def zipped(parts, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(out := io.BytesIO(), "w", method) as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return out.getvalue()


@pytest.fixture
def no_process(monkeypatch):
    monkeypatch.delattr(subprocess, "run")


@pytest.mark.parametrize("read", [workbooks.read_sheets, read_zip])
def test_too_many_parts_or_an_unbounded_method_is_refused_unread(no_process, read):
    with pytest.raises(TooLarge, match="over 2,000 parts"):
        read(zipped({str(n): b"" for n in range(2001)}))
    with pytest.raises(Invalid, match="unusual way"):
        read(zipped({"a.geojson": b"{}"}, zipfile.ZIP_BZIP2))


def test_a_packet_or_a_backup_with_an_unbounded_method_is_refused(tmp_path):
    (path := tmp_path / "a.zip").write_bytes(zipped({"log.json": b"{}"}, zipfile.ZIP_LZMA))
    with pytest.raises(UserError, match="unusual way"), open_archive(path):
        pass


@pytest.mark.parametrize("save", [workbook, ods])
def test_a_workbook_that_unpacks_too_far_is_refused_unread(no_process, monkeypatch, save):
    monkeypatch.setattr(workbooks, "UNPACKED_LIMIT", 2**20)
    with pytest.raises(TooLarge, match="1 MB at most, once unpacked"):
        workbooks.read_sheets(zipped(unzipped(save([["Lot"]])) | {"more.xml": bytes(2**20)}))


@pytest.mark.parametrize("save", [workbook, ods])
@pytest.mark.parametrize("entity", ['"more"', 'SYSTEM "{file}"'])
def test_an_xml_entity_is_neither_expanded_nor_dropped(tmp_path, save, entity):
    (file := tmp_path / "other").write_text("more")
    doctype = f"<!DOCTYPE a [<!ENTITY e {entity.format(file=file.as_uri())}>]>".encode()
    parts = {
        name: re.sub(rb"<(?=\w)", lambda _: doctype + b"<", part, count=1).replace(b"MARK", b"&e;")
        for name, part in unzipped(save([["1MARK2"]])).items()
        if b"MARK" in part
    }
    with pytest.raises(Invalid, match="damaged"):
        workbooks.read_sheets(zipped(unzipped(save([["1MARK2"]])) | parts))
