"""Runs a function in forks of this process.

There it has a main thread, which `signal.alarm` needs, and it can be killed. A fork, unlike a new
interpreter, needs no pickling, so closures and lambdas work.
"""

import contextlib
import os
import signal
import stat
import sys
import threading
import time
import warnings
from collections.abc import Callable
from multiprocessing import Pipe
from typing import TYPE_CHECKING, Any, Generic, NoReturn, TypeVar

from rollgrade._state import state_of

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Reply = TypeVar("Reply")

_FORK_EVERY_SECONDS = 0.05
_LOOK_EVERY_SECONDS = 1.0
# filelock, which torch and transformers import, refuses a fork while another thread is in one.
_forking = threading.Lock()


class Workers(Generic[Reply]):
    """Calls `work` in at most `most` workers. They are forked anew when `function` holds other values."""

    def __init__(self, work: Callable[[Any], Reply], function: object, most: int) -> None:
        # Python warns of any fork beside threads. A worker that hangs on one's lock is killed like any other.
        warnings.filterwarnings("ignore", ".*multi-threaded.*fork", DeprecationWarning, __name__)
        self._work, self._function, self._most = work, function, most
        self._changed = threading.Condition()
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()
        self._state: list[object] = []
        self._looked = self._stirred = 0.0
        self._is_closed = False

    def call(self, argument: object, seconds: float) -> Reply:
        """Raises TimeoutError or ChildProcessError. The wait for a free worker is not counted."""
        worker = self._take()
        try:
            reply: Reply = worker.call(argument, seconds)
            return reply
        finally:
            with self._changed:
                self._busy.remove(worker)
                if worker.state is self._state and worker.is_alive and not self._is_closed:
                    self._idle.append(worker)
                else:
                    worker.stop()
                self._stirred = time.monotonic()
                self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._stop_idle()
            for worker in self._busy:
                worker.kill()
            self._changed.wait_for(lambda: not self._busy, 5)

    def _take(self) -> "_Worker":
        with self._changed:
            if not self._busy or time.monotonic() - self._looked > _LOOK_EVERY_SECONDS:
                self._follow_state()
            while not self._idle:
                if self._is_closed:
                    raise ChildProcessError("the server is stopping")
                # A fork is dear, and one worker keeps up with a quick function.
                is_slow = time.monotonic() - self._stirred > _FORK_EVERY_SECONDS
                if not self._busy or (is_slow and len(self._busy) < self._most):
                    self._idle.append(_Worker(self._work, self._state))
                    self._stirred = time.monotonic()
                else:
                    self._changed.wait(_FORK_EVERY_SECONDS)
            worker = self._idle.pop()
            self._busy.add(worker)
            return worker

    def _follow_state(self) -> None:
        state, self._looked = state_of(self._function), time.monotonic()
        if state != self._state:
            self._state = state
            self._stop_idle()

    def _stop_idle(self) -> None:
        while self._idle:
            self._idle.pop().stop()


class _Worker:
    def __init__(self, work: Callable[[Any], object], state: list[object]) -> None:
        self.state = state
        self.is_alive = True
        self._calls, calls = Pipe()
        self._lifeline, lifeline = Pipe()
        _flush()
        with _forking:
            self._pid = os.fork()
        if self._pid == 0:
            _serve(work, calls, lifeline)
        calls.close()
        lifeline.close()

    def call(self, argument: object, seconds: float) -> Any:
        try:
            self._calls.send(argument)
            if self._calls.poll(seconds):
                return self._calls.recv()
        except (EOFError, OSError):
            self.is_alive = False
            raise ChildProcessError("its process died") from None
        self.is_alive = False
        raise TimeoutError

    def kill(self) -> None:
        for kill in (os.killpg, os.kill):
            with contextlib.suppress(ProcessLookupError, PermissionError):
                kill(self._pid, signal.SIGKILL)

    def stop(self) -> None:
        self.kill()
        with contextlib.suppress(ChildProcessError):
            os.waitpid(self._pid, 0)
        self._calls.close()
        self._lifeline.close()


def _serve(work: Callable[[Any], object], calls: "Connection", lifeline: "Connection") -> NoReturn:
    try:
        # A group of its own, so that the programs which the function starts are killed with it.
        os.setsid()
        _drop_sockets(but={calls.fileno(), lifeline.fileno()})
        _die_with_parent(lifeline.fileno())
        signal.set_wakeup_fd(-1)
        if torch := sys.modules.get("torch"):
            torch.set_num_threads(1)  # Its thread pool does not survive a fork.
        while True:
            reply = work(calls.recv())
            _flush()
            calls.send(reply)
    finally:
        os._exit(0)


def _drop_sockets(but: set[int]) -> None:
    """Two workers on one kept-alive connection would read each other's replies."""
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in set(map(int, os.listdir("/dev/fd"))) - {0, 1, 2} - but:  # noqa: PTH208
        with contextlib.suppress(OSError):
            if stat.S_ISSOCK(os.fstat(descriptor).st_mode):
                os.dup2(nothing, descriptor, inheritable=False)


def _die_with_parent(lifeline: int) -> None:
    """When the other end closes, Linux sends SIGIO, which ends even a function that is stuck in C."""
    import fcntl  # Windows has none, and can still use the client.

    fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(AttributeError, OSError, ValueError):
            stream.flush()
