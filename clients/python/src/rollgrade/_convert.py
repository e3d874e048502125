"""From what trainers hold (arrays, models, images, dataset columns) to what the server takes."""

import json
import math
import re
from collections.abc import Mapping
from typing import Any

from rollgrade.wire import Turns

Columns = Mapping[str, str | None]

LARGEST_EXACT_INTEGER = 2**53
# Spelt as `key_of` gives them. The server reads these columns into a field of `info`.
REFERENCE_COLUMNS = ("reference", "answer", "groundtruth", "gts", "rewardmodel")
_ALIASES = {"expect": ("label", "type"), "reference": REFERENCE_COLUMNS}
_INFO_FIELDS = ("length", "word_requirement", "expect", "allow", "reference")
# The server would take these as facts of the rollout, which only the trainer knows, so they go in `info`.
_TRAINERS_OWN = (
    *("exampleid", "groupid", "groupsize", "memberindex", "step", "globalstep", "formatversion"),
    *("prompt", "system", "systemprompt", "systeminstruction", "completion", "responseprefix"),
    *("error", "finishreason", "stopreason", "istruncated", "completiontokens", "usage"),
)
_NOT_COLUMNS = ("prompt", "completion", "exampleId", "finishReason", "groupId", "groupSize")
_MEDIA = re.compile("image|audio|video|file|document|inline_?data", re.IGNORECASE)
_LONGEST_FLOAT_ARRAY = 256


def plain(value: Any, *, exact: bool = False) -> Any:
    """The value as JSON data. What has no such form, such as an image, becomes None.

    Unless `exact`, so does a NaN, and an integer that JavaScript would round becomes text.
    """
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, int):
        return value if exact or abs(value) < LARGEST_EXACT_INTEGER else str(value)
    if isinstance(value, float):
        return value if exact or math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {str(key): plain(item, exact=exact) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [plain(item, exact=exact) for item in value]
    for method in ("tolist", "model_dump"):
        if hasattr(value, method):
            return plain(getattr(value, method)(), exact=exact)
    return str(value) if _has_text(value) else None


def _has_text(value: object) -> bool:
    """A UUID, a Decimal or a date has a text of its own; the default one is only an address."""
    return not isinstance(value, bytes) and any("__str__" in vars(kind) for kind in type(value).__mro__[:-1])


def turns(value: Any) -> Turns:
    """A prompt or completion, without the images and sounds that no judge is shown."""
    messages: Turns = plain(value)
    for message in messages if isinstance(messages, list) else ():
        if isinstance(message, dict) and isinstance(message.get("content"), list):
            parts = [_part(part) for part in message["content"]]
            message["content"] = [part for part in parts if part is not None]
    return messages


def _part(part: Any) -> Any:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    if not isinstance(part, dict):
        return None
    # A dataset gives every part the fields of all the others, filled with None.
    filled = {name: value for name, value in part.items() if value is not None}
    if "text" in filled:
        return {"type": "text", **filled}
    return None if _MEDIA.search(str(filled.get("type") or list(filled))) else filled


def fields_of(row: Mapping[str, Any], columns: Columns | None, reference: Any) -> dict[str, Any]:
    """What a dataset row adds to its rollout: `info`, and its other columns as a file would have them.

    `reference` is the trainer's own right answer, which is used if the row has none.
    """
    named = dict(columns or {})
    for field, column in named.items():
        if column is not None and column not in row:
            raise ValueError(f"columns[{field!r}] is {column!r}, but the row has only {sorted(row)}")
    info_column = named.pop("info", "info")
    info = {} if info_column is None else _info_object(row.get(info_column))
    misread = {*_TRAINERS_OWN, *map(key_of, named), *(a for field in named for a in _ALIASES.get(field, ()))}
    used = {"info", info_column, *named, *named.values(), *_NOT_COLUMNS}

    fields, own = {}, {}
    for name, cell in row.items():
        if name in used or not _is_data(cell):
            continue
        value = plain(cell, exact=True)
        if key_of(name) in misread:
            info.setdefault(str(name), value)
        elif name in _INFO_FIELDS and _fits(name, value):
            own[name] = value
        else:
            fields[str(name)] = value
    own |= {field: plain(row[column], exact=True) for field, column in named.items() if column is not None}
    answer = plain(reference, exact=True)
    default = {"reference": answer} if "reference" not in named and _fits("reference", answer) else {}
    return {**fields, "info": default | _without_blank_fields(info) | _without_blank_fields(own)}


def key_of(column: object) -> str:
    return re.sub(r"[\s_-]", "", str(column).lower())


def _fits(field: str, value: Any) -> bool:
    """Whether it can be that field of `info`. Any other value is left to the server's reader, as a column."""
    if field == "reference" and isinstance(value, list):
        return bool(value) and all(type(each) in (str, int, float) for each in value)
    is_number = field == "reference" and type(value) in (int, float)
    return plain(value) not in (None, "") and (is_number or isinstance(value, str | list))


def _without_blank_fields(info: dict[str, Any]) -> dict[str, Any]:
    # A dataset fills the cells that a row lacks with None, and a spreadsheet with "".
    return {name: v for name, v in info.items() if name not in _INFO_FIELDS or plain(v) not in (None, "")}


def _is_data(value: Any) -> bool:
    """Images, sounds, embeddings and the trainer's objects are its own business."""
    if isinstance(value, Mapping):
        return all(map(_is_data, value.values()))
    if isinstance(value, list | tuple | set | frozenset):
        return all(map(_is_data, value))
    if hasattr(value, "ndim"):
        # pandas gives a list in a cell as an array, and a number as a NumPy scalar.
        is_signal = value.ndim == 1 and "float" in str(value.dtype) and len(value) > _LONGEST_FLOAT_ARRAY
        return value.ndim <= 1 and not is_signal
    return value is None or isinstance(value, int | float) or _has_text(value)


def _info_object(cell: Any) -> dict[str, Any]:
    info = plain(cell, exact=True)
    try:
        parsed = json.loads(info) if info and isinstance(info, str) else info if plain(info) else {}
    except ValueError:
        parsed = None
    if not isinstance(parsed, dict):
        raise ValueError(
            f"info: expected an object or its JSON text, not {info!r:.60}. "
            "If that column means something else, pass columns={'info': None}."
        )
    return parsed
