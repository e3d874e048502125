import json
import os
import queue
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from rollgrade._checks import Check, FunctionChecks, is_function_check
from rollgrade._program import program
from rollgrade.client import Client
from rollgrade.errors import RollgradeError

_READY = "Listening on "


@contextmanager
def local_server(
    *flags: str | os.PathLike[str],
    reward: str | os.PathLike[str] | Mapping[str, Any] | None = None,
    checks: Sequence[Check] = (),
    log: str | os.PathLike[str] | None = None,
    command: str | Sequence[str] | None = None,
    start_timeout: float = 120,
) -> Iterator[Client]:
    """Runs `rollgrade serve` on a free loopback port for the length of a `with` block.

    The server also stops if this process is killed. Its messages go to standard error.

    Args:
        flags: The flags of `rollgrade serve`, such as "--judge-url", URL.
        reward: A reward file, or a dict with the same content. The dict's `checks` may hold functions.
        checks: Python functions to add to the reward. Each takes a `Subject` and returns a number or a bool.
            To give one options, write {"score": function, "name": ..., "weight": ...}.
        log: The folder in which every batch is kept, as a run.
        command: How to run rollgrade. Default: ROLLGRADE_COMMAND, else `rollgrade` on the PATH, else the
            command that this package carries.
        start_timeout: Seconds to wait for it to listen.
    """
    if os.name != "posix":
        raise RollgradeError("local_server needs Linux or macOS. Run `rollgrade serve` and use Client(url).")
    arguments = _checked_flags(flags, reward, log)
    if not isinstance(checks, list | tuple) or not all(map(is_function_check, checks)):
        raise TypeError('checks: expected a list of functions, or of {"score": function}.')
    keeper = [sys.executable, "-I", str(Path(__file__).with_name("_keeper.py")), str(os.getpid())]
    serve = [*keeper, *program(command), "serve", "--port", "0"]

    with FunctionChecks() as functions:
        config = ""
        if isinstance(reward, Mapping):
            # Through a pipe, because it may hold a key, which must reach no file and no list of processes.
            config = _as_json(functions.served_in(reward))
            arguments += ["--config", "/dev/stdin"]
        elif reward is not None:
            arguments += ["--config", os.fspath(reward)]
        if checks:
            arguments += ["--add-checks", _as_json([functions.serve(check) for check in checks])]
        if log is not None:
            arguments += ["--log", os.fspath(log)]
        process = subprocess.Popen(
            [*serve, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **functions.environment},
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        )
        try:
            threading.Thread(target=_write_input, args=(process.stdin, config), daemon=True).start()
            yield Client(_await_url(process, start_timeout))
        finally:
            process.terminate()
            process.wait()


def _checked_flags(flags: Sequence[object], reward: object, log: object) -> list[str]:
    words = [str(flag) for flag in flags]
    if words and not words[0].startswith("-"):
        raise ValueError("The first argument is not a flag. Pass a reward file or dict as reward=.")
    for name, value, flag in (("reward", reward, "--config"), ("log", log, "--log")):
        if value is not None and any(word.partition("=")[0] == flag for word in words):
            raise ValueError(f"{name}= and {flag} are the same setting. Give only one of them.")
    return words


def _as_json(options: object) -> str:
    def path_text(value: object) -> str:
        if isinstance(value, os.PathLike):
            return os.fsdecode(value)
        raise TypeError(f"A reward holds JSON data, paths and function checks, not a {type(value).__name__}.")

    return json.dumps(options, default=path_text, allow_nan=False)


def _write_input(pipe: IO[str], text: str) -> None:
    # A server that exits without reading says why itself.
    with suppress(BrokenPipeError), pipe:
        pipe.write(text)


def _await_url(process: subprocess.Popen[str], seconds: float) -> str:
    urls: queue.SimpleQueue[str | None] = queue.SimpleQueue()
    threading.Thread(target=_read_output, args=(process.stdout, urls), daemon=True).start()
    try:
        url = urls.get(timeout=seconds)
    except queue.Empty:
        raise RollgradeError(f"`rollgrade serve` did not listen within {seconds:g} s.") from None
    if url is None:
        raise RollgradeError(f"`rollgrade serve` exited with {process.wait()}; its reason is printed above.")
    return url


def _read_output(output: IO[str], urls: queue.SimpleQueue[str | None]) -> None:
    # To the end, or a config module that prints would fill the pipe and stall the server.
    with output:
        for line in output:
            if line.startswith(_READY):
                urls.put(line.removeprefix(_READY).strip())
            else:
                sys.stderr.write(line)
    urls.put(None)
