"""Opens a zip that a user has sent, such as a workbook or a shapefile."""

import io
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from inspector.core.errors import Invalid, TooLarge
from inspector.core.languages import tr

MOST_PARTS = 2000
# Only these can be stopped at the size that the zip declares.
BOUNDED_METHODS = (ZIP_STORED, ZIP_DEFLATED)


def open_zip(data: bytes, field: str) -> ZipFile:
    # Counted first, since merely listing a million parts takes seconds and a gigabyte.
    if data.count(b"PK\x01\x02") > MOST_PARTS:
        raise TooLarge(tr("This file holds over {most:,} parts.", most=MOST_PARTS))
    opened = ZipFile(io.BytesIO(data))
    if any(part.compress_type not in BOUNDED_METHODS for part in opened.infolist()):
        raise Invalid.field(field, tr("This file is compressed in an unusual way. Save it again."))
    return opened
