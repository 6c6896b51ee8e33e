"""Parses untrusted JSON into models, with errors that name the field and the cause."""

import json
from collections import Counter
from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from inspector.core.encoding import encoding_of
from inspector.core.errors import FieldError, Invalid
from inspector.core.languages import tr, tr_later

M = TypeVar("M", bound=BaseModel)

NO_SUCH_FIELD = tr_later("There is no such field. Check its spelling.")
_NUMBER = tr_later("Give a number, like 0.5.")
_OBJECT = "Give a JSON object."
_LIST = tr_later("Give a list.")
_OTHER = tr_later("{said}.")  # Pydantic's own words, which are English.
_MESSAGES = {
    "missing": tr_later("This is required."),
    "extra_forbidden": NO_SUCH_FIELD,
    "unexpected_keyword_argument": NO_SUCH_FIELD,
    "string_type": tr_later("Give text."),
    "string_too_short": tr_later("This is required."),
    "string_too_long": tr_later("Use at most {max_length:,} characters."),
    "string_unicode": tr_later("This text holds a broken character."),
    "string_pattern_mismatch": "Give a SHA-256 digest: 64 hexadecimal digits.",
    "too_short": tr_later("Give at least {min_length}."),
    "too_long": tr_later("Give at most {max_length:,}."),
    "literal_error": tr_later("Choose {expected}."),
    "bool_type": tr_later("Give true or false."),
    "time_parsing": tr_later("Give a time of day like 07:00."),
    "greater_than": tr_later("Give more than {gt}."),
    "greater_than_equal": tr_later("Give {ge} or more."),
    "less_than_equal": tr_later("Give {le} or less."),
    "finite_number": _NUMBER,
    "int_type": tr_later("Give a whole number."),
    "float_type": _NUMBER,
    "float_parsing": _NUMBER,
    "decimal_type": _NUMBER,
    "decimal_parsing": _NUMBER,
    "decimal_max_places": tr_later("Give at most {decimal_places} decimal places."),
    "dict_type": _OBJECT,
    "model_type": _OBJECT,
    "model_attributes_type": _OBJECT,
    "list_type": _LIST,
    "tuple_type": _LIST,
    "union_tag_not_found": tr_later("This is required."),
    "union_tag_invalid": "There is no such kind. The API's description lists them.",
    "value_error": "{error}",
}


def parse_json(data: bytes) -> Any:
    """Parse JSON in any supported encoding, refusing duplicate keys."""
    if not data.strip():
        raise Invalid.field("", "It is empty. JSON was expected.")
    try:
        text = data.decode(encoding_of(data, ""))
        del data  # A log file may be 100 MB.
        return json.loads(text, object_pairs_hook=_unique_keys)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise Invalid.field("", f"It is not valid JSON: {error.msg}, {place}.") from None
    except UnicodeDecodeError:
        raise Invalid.field("", "It is not text. JSON was expected.") from None
    except (RecursionError, ValueError):
        raise Invalid.field("", "The JSON nests too deeply or has too long a number.") from None


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        name = Counter(name for name, _ in pairs).most_common(1)[0][0]
        raise Invalid.field(ascii(name[:64]), "This field is given twice in one object.")
    return found


def validate(model: type[M], data: Any) -> M:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise Invalid([_field_error(found, data) for found in error.errors()[:100]]) from None


def _field_error(error: Mapping[str, Any], data: Any) -> FieldError:
    path = list(error["loc"])
    entry = None
    if len(path) > 1 and path[0] == "entries":
        # The third item of the path is pydantic's union tag, not a field.
        rest = ["kind"] if error["type"].startswith("union_tag") else path[3:]
        entry = _id_of(data["entries"][path[1]])
        path = rest if entry is not None else path[:2] + rest
    message = tr(_MESSAGES.get(error["type"], _OTHER))
    field = "".join(f"[{step}]" if isinstance(step, int) else f".{step[:64]}" for step in path)
    return FieldError(
        field.lstrip("."), message.format(said=error["msg"], **error.get("ctx", {})), entry
    )


def _id_of(entry: Any) -> str | None:
    found = entry.get("id") if isinstance(entry, dict) else None
    usable = isinstance(found, str) and 0 < len(found) <= 64 and found.isprintable()
    return found if usable else None
