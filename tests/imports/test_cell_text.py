"""The encodings and numbers that every file reader shares."""

import json

import pytest

from inspector.core.errors import Invalid
from inspector.models.parsing import parse_json
from inspector.tabular.numbers import parse_number


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("note", ["70°F", "Peña\u200b 70°F", "ÀÉÎÕÜ ñññ ççç", "\xad 100 ft²"])
def test_unusual_text_is_decoded_unchanged(note, encoding):
    body = json.dumps({"note": note}, ensure_ascii=False).encode(encoding)
    assert parse_json(body) == {"note": note}


def test_bytes_in_no_known_encoding_are_refused():
    with pytest.raises(Invalid, match="Save it as UTF-8"):
        parse_json(b'"\x8d"')


@pytest.mark.parametrize(
    ("typed", "number"), [("1,5", 1.5), ("0,250", 0.25), ("1,250", 1250), ("1,250.5 ac", 1250.5)]
)
def test_a_comma_is_a_decimal_point_unless_it_separates_thousands(typed, number):
    assert parse_number(typed, "ac") == number


@pytest.mark.parametrize("typed", ["1,2.5", "1.250,5", "12,34,567", "nan", "1_0", "2 ha"])
def test_a_malformed_number_is_refused(typed):
    with pytest.raises(ValueError, match="Give a number"):
        parse_number(typed, "ac")
