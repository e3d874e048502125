"""Python functions as checks. Each is served on loopback, and the reward calls it as an `http` check."""

import hmac
import json
import secrets
import socketserver
import threading
from collections.abc import Mapping
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from typing import Any

from rollgrade._exact import restore_values
from rollgrade._function import Function, ServedFunction, fingerprint

Check = Function | Mapping[str, Any]

_SECRET_VARIABLE = "ROLLGRADE_PYTHON_CHECK_SECRET"
_OPTIONS = (
    *("score", "name", "weight", "floor", "scale", "when", "optional", "onError", "display"),
    *("timeoutMs", "concurrency", "inProcess"),
)
_LONGEST_TIMER_MS = 2**31 - 1


def is_function_check(check: object) -> bool:
    return callable(check) or (isinstance(check, Mapping) and callable(check.get("score")))


class FunctionChecks:
    """A context manager. It listens only once it has a function to serve."""

    def __init__(self) -> None:
        self._server: _Server | None = None

    def __enter__(self) -> "FunctionChecks":
        return self

    def __exit__(self, *_: object) -> None:
        if self._server is not None:
            self._server.shutdown()
            self._server.server_close()
            for function in self._server.functions.values():
                function.close()

    @property
    def environment(self) -> dict[str, str]:
        """What `rollgrade serve` needs in its environment to call the functions."""
        return {} if self._server is None else {_SECRET_VARIABLE: self._server.secret}

    def served_in(self, reward: Mapping[str, Any]) -> dict[str, Any]:
        """The reward, with each function among its checks served."""
        checks = reward.get("checks")
        if not isinstance(checks, list | tuple):
            return dict(reward)
        return {**reward, "checks": [self.serve(one) if is_function_check(one) else one for one in checks]}

    def serve(self, check: Check) -> dict[str, Any]:
        """Starts to serve a function, and gives the `http` check that stands for it."""
        options: dict[str, Any] = dict(check) if isinstance(check, Mapping) else {"score": check}
        function = options.pop("score")
        name = options.get("name", getattr(function, "__name__", "<lambda>"))
        if name == "<lambda>":
            raise ValueError('A function check has no name. Write {"name": "myCheck", "score": function}.')
        for option in options:
            if option not in _OPTIONS:
                raise ValueError(f"The check {name!r} has no option {option!r}. Use {', '.join(_OPTIONS)}.")
        timeout, concurrency = options.pop("timeoutMs", 60_000), options.pop("concurrency", None)
        if not (isinstance(timeout, int | float) and 0 < timeout <= _LONGEST_TIMER_MS):
            raise ValueError(f"The check {name!r}: timeoutMs must be from 1 to 2**31 - 1, not {timeout!r}.")
        if not (concurrency is None or (isinstance(concurrency, int) and concurrency > 0)):
            raise ValueError(f"The check {name!r}: concurrency must be 1 or more, not {concurrency!r}.")
        served = ServedFunction(name, function, timeout / 1000, options.pop("inProcess", None), concurrency)
        if self._server is None:
            self._server = _Server()
            threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        path = f"/{len(self._server.functions)}"
        self._server.functions[path] = served
        return {
            **options,
            "name": name,
            "type": "http",
            "url": f"http://127.0.0.1:{self._server.server_address[1]}{path}",
            "apiKeyEnv": _SECRET_VARIABLE,
            # The port changes at each start. With this id, the same code goes on with the same log.
            "id": f"python:{name}:{fingerprint(function)}",
            # The time-out is kept on this side, which knows when a call begins and can stop it.
            "timeoutMs": _LONGEST_TIMER_MS,
            "maxRetries": 0,
            # A function may read anything, so no key can cover all that changes its score.
            "cache": False,
        }


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 1024

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.secret = secrets.token_urlsafe(32)
        self.functions: dict[str, ServedFunction] = {}


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    # A connection and a thread for each rollout would cost more than most functions.
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def handle(self) -> None:
        # The caller has hung up if its request was cancelled.
        with suppress(ConnectionError):
            super().handle()

    def finish(self) -> None:
        with suppress(ConnectionError):
            super().finish()

    def do_POST(self) -> None:
        given = self.headers.get("Authorization", "").encode()
        if not hmac.compare_digest(given, f"Bearer {self.server.secret}".encode()):
            self.send_error(401)
            return
        subject = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        subject.setdefault("finishReason", None)
        restore_values(subject.setdefault("info", {}))
        outcome = self.server.functions[self.path].call(subject)
        body = json.dumps(outcome.reply or {"error": {"message": outcome.error}}).encode()
        # 422 is not tried again, and does not stop the batch.
        self.send_response_only(200 if outcome.reply else 422)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        pass
