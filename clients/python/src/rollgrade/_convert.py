"""From what trainers hold (arrays, models, images, dataset columns) to what the server takes."""

import json
import math
from collections.abc import Mapping
from typing import Any

from rollgrade.wire import Turns

Columns = Mapping[str, str | None]

_INFO_FIELDS = ("length", "word_requirement", "expect", "allow", "reference")
_LARGEST_EXACT_INTEGER = 2**53


def plain(value: Any) -> Any:
    """The value as JSON data. What has no such form, such as an image or a NaN, becomes None."""
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, int):
        # JavaScript would round it, and two ids could become one.
        return value if abs(value) < _LARGEST_EXACT_INTEGER else str(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [plain(item) for item in value]
    for method in ("tolist", "model_dump"):
        if hasattr(value, method):
            return plain(getattr(value, method)())
    # A UUID, a Decimal or a date has a text of its own; the default one is only an address.
    has_text = any("__str__" in vars(kind) for kind in type(value).__mro__[:-1])
    return str(value) if has_text and not isinstance(value, bytes) else None


def turns(value: Any) -> Turns:
    """A prompt or completion, without the images and sounds that no judge is shown."""
    messages: Turns = plain(value)
    for message in messages if isinstance(messages, list) else ():
        if isinstance(message, dict) and isinstance(message.get("content"), list):
            parts = [{"text": part} if isinstance(part, str) else part for part in message["content"]]
            message["content"] = [
                {"type": part.get("type") or "text", "text": part["text"]}
                for part in parts
                if isinstance(part, dict) and part.get("text") is not None
            ]
    return messages


def info_of(
    row: Mapping[str, Any], columns: Columns | None = None, *, reference: Any = None
) -> dict[str, Any]:
    """A dataset row's `info`, overlaid with the columns that are named for its fields.

    `reference` is the trainer's own right answer. It is used if it is text or a number, and the row has none.
    """
    sources = {name: name for name in ("info", *_INFO_FIELDS)} | dict(columns or {})
    for field, column in (columns or {}).items():
        if column is not None and column not in row:
            raise ValueError(f"columns[{field!r}] is {column!r}, but the row has only {sorted(row)}")
    found = {field: plain(row.get(column)) for field, column in sources.items() if column is not None}
    info = _info_object(found.pop("info", None))
    answer = plain(reference)
    usable = sources["reference"] is not None and type(answer) in (str, int, float)
    # A dataset fills the cells that a row lacks with None, and a spreadsheet with "".
    return _filled({"reference": answer if usable else None}) | _filled(info) | _filled(found)


def _filled(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value not in (None, "")}


def _info_object(info: Any) -> dict[str, Any]:
    try:
        parsed = json.loads(info) if info and isinstance(info, str) else info or {}
    except ValueError:
        parsed = None
    if not isinstance(parsed, dict):
        raise ValueError(
            f"info: expected an object or its JSON text, not {info!r:.60}. "
            "If that column means something else, pass columns={'info': None}."
        )
    return parsed
