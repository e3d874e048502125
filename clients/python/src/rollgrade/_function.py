"""One Python function as a check: how it is called, and what its answer means."""

import asyncio
import hashlib
import inspect
import logging
import os
import threading
import traceback
from collections.abc import Callable, Mapping
from concurrent import futures
from dataclasses import dataclass
from typing import Any

from rollgrade._convert import plain
from rollgrade._state import state_of
from rollgrade._workers import Workers
from rollgrade.wire import Subject

Function = Callable[[Subject], Any]

_logger = logging.getLogger("rollgrade")
# What a function says when it runs in the wrong place.
_CURES = {
    "in forked subprocess": ' Give the check "inProcess": True.',
    "main thread": ' Give the check "inProcess": False.',
    "threaded environment": ' Give the check "inProcess": False.',
}


def missing(what: str) -> dict[str, str]:
    """A check returns this if the example lacks `what`. That is unscored, unless the check is `optional`."""
    return {"missing": what}


@dataclass
class Outcome:
    """The reply to the server, or else the error."""

    reply: dict[str, object] | None = None
    error: str = ""
    traceback: str = ""
    changed_state: bool = False


class ServedFunction:
    def __init__(
        self, name: str, function: Function, seconds: float, in_process: bool | None, concurrency: int | None
    ) -> None:
        self._name, self._function, self._seconds = name, function, seconds
        self._reported: set[str] = set()
        self._is_first_call = True
        if in_process is None:
            # Cancelling stops a coroutine, so it needs no process of its own.
            in_process = inspect.iscoroutinefunction(_code_of(function))
        most = concurrency or (32 if in_process else min(max(os.cpu_count() or 1, 4), 32))
        self._places = threading.Semaphore(most)
        self._workers = None if in_process else Workers(self._run_in_worker, function, most)

    def close(self) -> None:
        if self._workers is not None:
            self._workers.close()

    def call(self, subject: Subject) -> Outcome:
        try:
            outcome = (
                self._workers.call(subject, self._seconds) if self._workers else self._in_thread(subject)
            )
        except (TimeoutError, futures.TimeoutError):
            outcome = self._late()
        except ChildProcessError as error:
            outcome = Outcome(error=f"ChildProcessError: {error}")
        if outcome.error and self._is_new(outcome.error.partition(":")[0]):
            said = outcome.traceback or outcome.error
            _logger.error("The check %r failed. Each kind of error is logged once.\n%s", self._name, said)
        if outcome.changed_state and self._is_new("changed state"):
            _logger.warning(
                "The check %r changes a variable outside itself. It runs in a worker process, and the change "
                'stays there. If your program needs it, give the check "inProcess": True.',
                self._name,
            )
        return outcome

    def _is_new(self, kind: str) -> bool:
        is_new = kind not in self._reported
        self._reported.add(kind)
        return is_new

    def _late(self) -> Outcome:
        milliseconds = f"{self._seconds * 1000:.0f} ms"
        return Outcome(error=f"TimeoutError: no score in {milliseconds}. Raise timeoutMs if it is only slow.")

    def _in_thread(self, subject: Subject) -> Outcome:
        outcome: futures.Future[Outcome] = futures.Future()
        with self._places:
            threading.Thread(target=lambda: outcome.set_result(self._run(subject)), daemon=True).start()
            return outcome.result(self._seconds)

    def _run_in_worker(self, subject: Subject) -> Outcome:
        if not self._is_first_call:
            return self._run(subject)
        self._is_first_call = False
        before = state_of(self._function)
        outcome = self._run(subject)
        outcome.changed_state = state_of(self._function) != before
        return outcome

    def _run(self, subject: Subject) -> Outcome:
        try:
            returned = self._function(subject)
            if inspect.iscoroutine(returned):
                returned = asyncio.run(asyncio.wait_for(returned, self._seconds))
            return Outcome(_reply_of(returned))
        except BaseException as error:  # Code under test may call sys.exit.
            cure = next((cure for sign, cure in _CURES.items() if sign in str(error)), "")
            return Outcome(
                error=f"{type(error).__name__}: {error}{cure}", traceback=traceback.format_exc() + cure
            )


def _reply_of(returned: object) -> dict[str, object]:
    """The server holds the number to the check's scale."""
    given = returned if isinstance(returned, Mapping) else {"score": returned}
    if isinstance(given.get("missing"), str):
        return {"missing": given["missing"]}
    score, reason = plain(given.get("score")), given.get("reason")
    if not (isinstance(score, int | float) and isinstance(reason, str | None)):
        raise ValueError(
            f'it returned {returned!r:.100}. Return a number, a bool, or {{"score": …, "reason": text}}.'
        )
    return {"score": score, "reason": reason}


def _code_of(function: Function) -> Any:
    # A partial keeps its function in `func`, and a callable object has its code in its class.
    inner = getattr(function, "func", function)
    return inner if inspect.isroutine(inner) else type(inner).__call__


def fingerprint(function: Function) -> str:
    """Of its source and of the values bound to it. A log notices by this that its reward has changed."""
    inner = getattr(function, "func", function)
    try:
        source = inspect.getsource(inner if inspect.isroutine(inner) else type(inner))
    except (OSError, TypeError):
        source = ""
    bound = state_of(function, settings_only=True)
    text = source + (repr(bound) if bound else "")
    return hashlib.sha256(text.encode()).hexdigest()[:12] if text else "no-source"
