import importlib
import json
import os
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from rollgrade import Client

HERE = Path(__file__).parent
ROOT = HERE.parents[2]
COMMAND = ["node", str(ROOT / "node_modules/tsx/dist/cli.mjs"), str(ROOT / "src/cli/main.ts")]
CHILD_ENV = {"PYTHONPATH": str(HERE.parent / "src"), "HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}

PROSE = "A pear is a good one."
LIST = "- apples\n- pears\n- plums"
UNJUDGED = "There is an outage."


def needs(module):
    """The module, or a skip. CI sets ROLLGRADE_NO_SKIPS, which makes that a failure."""
    if os.environ.get("ROLLGRADE_NO_SKIPS"):
        return importlib.import_module(module)
    return pytest.importorskip(module, exc_type=ImportError)


def rollouts(*completions):
    return [{"exampleId": 1, "prompt": "Name a fruit.", "completion": text} for text in completions]


def is_running(pid_file):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid_file.read_text()], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


def stops(pid_file):
    deadline = time.monotonic() + 30
    while is_running(pid_file) and time.monotonic() < deadline:
        time.sleep(0.05)
    return not is_running(pid_file)


@contextmanager
def scripted_server(answer, with_path=False):
    """A loopback server. `answer(body)` gives (status, headers, JSON), or None to hang up."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.requests.append({"headers": self.headers, "body": body, "socket": self.connection})
            if (reply := answer({**body, "path": self.path} if with_path else body)) is None:
                return
            status, headers, payload = reply
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(payload).encode())

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 128

    with Server(("127.0.0.1", 0), Handler) as server:
        server.requests = []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def recording():
    """A client, and the rollouts that it sends. Each gets the reward 1."""
    sent = []

    def answer(body):
        sent.extend(body["rollouts"])
        results = [{"status": "scored", "passes": {}} for _ in body["rollouts"]]
        return 200, {}, {"rewards": [1] * len(results), "results": results}

    with scripted_server(answer) as server:
        yield Client(server.url), sent


def scripted_policy(*replies):
    """An OpenAI-compatible server that gives each (text, finish reason) once, in order. None is a refusal."""
    left = iter(replies)

    def answer(_body):
        text, finish = next(left)
        if text is None:
            return 400, {}, {"error": {"message": "The scripted policy is down."}}
        choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish}
        usage = {"prompt_tokens": 1, "completion_tokens": 7, "total_tokens": 8}
        head = {"id": "1", "object": "chat.completion", "created": 0, "model": "scripted"}
        return 200, {}, {**head, "choices": [choice], "usage": usage}

    return scripted_server(answer)


def run_ranks(script, folder, *args):
    """Runs a script of this folder as two gloo ranks on loopback, and gives what each one wrote."""
    loopback = "lo0" if sys.platform == "darwin" else "lo"
    shared = {**os.environ, **CHILD_ENV, "GLOO_SOCKET_IFNAME": loopback, "OMP_NUM_THREADS": "1"}
    ranks = [
        subprocess.Popen(
            [sys.executable, HERE / script, folder, *args],
            env={**shared, "RANK": rank, "LOCAL_RANK": rank, "WORLD_SIZE": "2", "LOCAL_WORLD_SIZE": "2"},
        )
        for rank in "01"
    ]
    try:
        assert [rank.wait(600) for rank in ranks] == [0, 0]
    finally:
        for rank in ranks:
            rank.kill()
    return [json.loads((folder / f"{rank}.json").read_text()) for rank in "01"]
