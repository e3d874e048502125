import os
import queue
import shlex
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from rollgrade.client import Client
from rollgrade.errors import RollgradeError

_READY = "Listening on "


@contextmanager
def local_server(
    *flags: str | os.PathLike[str], command: str | Sequence[str] | None = None, start_timeout: float = 120
) -> Iterator[Client]:
    """Runs `rollgrade serve` on a free loopback port for the length of a `with` block.

    The server also stops if this process is killed. Its messages go to standard error.

    Args:
        flags: The flags of `rollgrade serve`, such as "--judge-url", URL.
        command: How to run rollgrade. Default: ROLLGRADE_COMMAND, else `rollgrade` on the PATH.
        start_timeout: Seconds to wait for it to listen.
    """
    if os.name != "posix":
        raise RollgradeError("local_server needs Linux or macOS. Run `rollgrade serve` and use Client(url).")
    keeper = [sys.executable, "-I", str(Path(__file__).with_name("_keeper.py")), str(os.getpid())]
    process = subprocess.Popen(
        [*keeper, *_program(command), "serve", "--port", "0", *map(str, flags)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
    )
    try:
        yield Client(_await_url(process, start_timeout))
    finally:
        process.terminate()
        process.wait()


def _program(command: str | Sequence[str] | None) -> list[str]:
    command = command or os.environ.get("ROLLGRADE_COMMAND", "").strip() or "rollgrade"
    words = shlex.split(command) if isinstance(command, str) else list(command)
    if shutil.which(words[0]) is None:
        raise RollgradeError(
            f"Cannot find `{words[0]}`. Install the rollgrade npm package, "
            'or set ROLLGRADE_COMMAND, such as to "node /path/to/rollgrade/dist/cli.js".'
        )
    return words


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
