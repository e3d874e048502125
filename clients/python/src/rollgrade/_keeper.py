"""Run as a script: `_keeper.py PARENT_PID COMMAND...` runs the command until it is no longer wanted.

A trainer that is killed runs no `finally`, so stopping the server has to be another process's job.
"""

import contextlib
import os
import signal
import subprocess
import sys
import time

_DRAIN_SECONDS = 10


def keep(parent: int, command: list[str]) -> int:
    signals: list[int] = []
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda received, _frame: signals.append(received))
    # Its own process group, because a launcher such as npx has the server as a child.
    server = subprocess.Popen(command, start_new_session=True)
    while not signals and os.getppid() == parent and server.poll() is None:
        time.sleep(0.1)

    deadline = time.monotonic() + _DRAIN_SECONDS
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(server.pid, signal.SIGTERM)
        while time.monotonic() < deadline:
            time.sleep(0.05)
            server.poll()
            os.killpg(server.pid, 0)  # Raises once the whole group is gone.
        os.killpg(server.pid, signal.SIGKILL)
    return server.wait()


if __name__ == "__main__":
    sys.exit(keep(int(sys.argv[1]), sys.argv[2:]))
