"""The values that a function holds, which tell when it is no longer the same function."""

import contextlib
import functools
import logging
import re
import sys
import sysconfig
import zlib
from collections import deque
from collections.abc import Iterable
from itertools import chain, islice
from pathlib import PurePath
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

_MOST_VALUES = 10_000
_LARGEST_ARRAY_BYTES = 2**20
_SIMPLE = (type(None), int, float, str, bytes, re.Pattern, PurePath)
_LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))


def state_of(function: object, *, settings_only: bool = False) -> list[object]:
    """Its bound arguments, closure, defaults, attributes and globals, and what they hold, the nearest first.

    `settings_only` leaves out globals and containers that can change, so it is the same at each start.
    """
    state: list[object] = []
    found, seen = [function], set()
    for value in found:
        if isinstance(value, _SIMPLE):
            state.append(value)
        elif id(value) not in seen:
            seen.add(id(value))
            is_container = isinstance(value, dict | list | set | frozenset | deque)
            if not settings_only:
                state.append((type(value), len(value) if is_container else _checksum(value)))  # type: ignore[arg-type]
            elif is_container:
                continue
            found += islice(_held_by(value, not settings_only), _MOST_VALUES - len(found))
    return state


def _checksum(array: Any) -> int | None:
    with contextlib.suppress(TypeError, ValueError), memoryview(array) as view:
        return zlib.crc32(view.tobytes()) if view.nbytes <= _LARGEST_ARRAY_BYTES else None
    return None


def _held_by(value: Any, with_globals: bool) -> Iterable[object]:
    if isinstance(value, dict):
        return chain.from_iterable(list(islice(value.items(), _MOST_VALUES)))
    if isinstance(value, list | tuple | set | frozenset | deque):
        return value
    if isinstance(value, functools.partial):
        return value.func, *value.args, *value.keywords.items()
    if isinstance(value, MethodType):
        return value.__func__, value.__self__
    if isinstance(value, CellType):
        with contextlib.suppress(ValueError):  # The variable has no value yet.
            return (value.cell_contents,)
    if isinstance(value, FunctionType):
        bound = [
            *(value.__closure__ or ()),
            *(value.__defaults__ or ()),
            *(value.__kwdefaults__ or {}).values(),
        ]
        return bound + (_globals_of(value) if with_globals and _is_users(value.__module__) else [])
    if isinstance(value, type):
        return list(vars(value).values()) if with_globals and _is_users(value.__module__) else ()
    if isinstance(value, ModuleType | logging.Logger):
        return ()
    return [*getattr(value, "__dict__", {}).values(), type(value)]


def _globals_of(function: FunctionType) -> list[object]:
    names = _names_in(function.__code__)
    found = [function.__globals__.get(name) for name in names]
    modules = [each for each in found if isinstance(each, ModuleType) and _is_users(each.__name__)]
    return found + [vars(module).get(name) for module in modules for name in names]


def _names_in(code: CodeType) -> list[str]:
    inner = [_names_in(each) for each in code.co_consts if isinstance(each, CodeType)]
    return [*code.co_names, *chain.from_iterable(inner)]


def _is_users(module: str) -> bool:
    """A library's globals are its caches, which change all the time and change no score."""
    file = getattr(sys.modules.get(module), "__file__", None)
    return not file.startswith(_LIBRARIES) if file else module not in sys.builtin_module_names
