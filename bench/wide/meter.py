"""Runs a command, and prints the processor time of all its processes and the peak memory of the largest."""

import json
import os
import signal
import sys

child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ)
signal.signal(signal.SIGTERM, lambda *_: os.kill(child, signal.SIGTERM))
_, status, usage = os.wait4(child, 0)
megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
print(json.dumps({"seconds": usage.ru_utime + usage.ru_stime, "megabytes": megabytes}))
sys.exit(os.waitstatus_to_exitcode(status))
