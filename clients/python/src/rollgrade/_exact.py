"""Carries to Python checks the numbers that JavaScript would change: 2.0, 2**64, NaN and infinity.

A row that has any gets one more column, whose text lists each one with its place.
"""

import contextlib
import json
import math
from collections.abc import Iterator
from typing import Any

from rollgrade._convert import LARGEST_EXACT_INTEGER, REFERENCE_COLUMNS, key_of, plain

_COLUMN = "pythonValues"
# They tell of the rollout, and a check's `info` does not hold them.
_NOT_COLUMNS = ("exampleId", "prompt", "completion", "groupId", "info")

_Path = list[str | int]


def for_wire(row: Any) -> Any:
    """The row as JSON data."""
    exact = plain(row, exact=True)
    if not isinstance(exact, dict):
        return exact
    info = exact.get("info")
    with contextlib.suppress(TypeError, ValueError):
        info = json.loads(info)  # type: ignore[arg-type]
    columns = {name: value for name, value in exact.items() if name not in _NOT_COLUMNS}
    changed = list(_changed_in(columns | (info if isinstance(info, dict) else {}), []))
    return plain(exact) | ({_COLUMN: json.dumps(changed, separators=(",", ":"))} if changed else {})


def _changed_in(value: Any, path: _Path) -> Iterator[tuple[_Path, float]]:
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _changed_in(item, [*path, key])
    elif (isinstance(value, float) and (value.is_integer() or not math.isfinite(value))) or (
        isinstance(value, int) and abs(value) >= LARGEST_EXACT_INTEGER
    ):
        yield path, value


def restore_values(info: dict[str, Any]) -> None:
    for path, value in json.loads(info.pop(_COLUMN, None) or "[]"):
        _restore(info, path, value)
        # The server copies these columns to `reference`, and takes a list out of { target }.
        if key_of(path[0]) in REFERENCE_COLUMNS and plain(value) is not None:
            inner = [key for key in path[1:] if key not in ("ground_truth", "target")]
            _restore(info, ["reference", *inner], value)


def _restore(holder: Any, path: _Path, value: float) -> None:
    with contextlib.suppress(LookupError, TypeError):
        for key in path[:-1]:
            holder = holder[key]
        sent = holder.get(path[-1]) if isinstance(holder, dict) else holder[path[-1]]
        if sent == plain(value) or (isinstance(value, float) and sent == str(int(value))):
            holder[path[-1]] = value
