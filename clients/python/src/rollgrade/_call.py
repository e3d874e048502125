"""One request with its retries."""

import contextlib
import http.client
import itertools
import json
import logging
import random
import socket
import ssl
import threading
import time
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit

from rollgrade.errors import RollgradeError

_log = logging.getLogger("rollgrade")
_CONNECT_SECONDS = 30.0
_LONGEST_BACKOFF = 15.0


class _PassingError(RollgradeError):
    """A failure that another try may not meet."""

    retry_after = 0.0


class Call:
    """Uses http.client because it follows no redirect and no proxy: the token goes to one place."""

    def __init__(self, url: str, token: str | None, timeout: float, retry_for: float) -> None:
        self._url = url
        self._headers = {"Content-Type": "application/json"}
        if token:
            self._headers["Authorization"] = f"Bearer {token}"
        self._timeout = timeout
        self._retry_for = retry_for
        self._cancelled = threading.Event()
        self._socket: socket.socket | None = None

    def send(self, body: bytes | None = None) -> Any:
        first_failure: float | None = None
        attempts = itertools.count()
        while True:
            try:
                return self._attempt(body)
            except _PassingError as error:
                now = time.monotonic()
                first_failure = first_failure or now
                left = first_failure + self._retry_for - now
                if left <= error.retry_after or self._cancelled.is_set():
                    message = f"{error} Gave up after {now - first_failure:.0f} s (retry_for)."
                    raise RollgradeError(message, error.status) from None
                backoff = min(0.25 * 2 ** min(next(attempts), 10), _LONGEST_BACKOFF)
                pause = min(max(error.retry_after, backoff) * random.uniform(1, 1.25), left)
                _log.warning("%s Trying again in %.1f s.", error, pause)
                self._cancelled.wait(pause)

    def cancel(self) -> None:
        """From any thread. Hanging up is what makes the server drop its judge calls."""
        self._cancelled.set()
        if self._socket is not None:
            with contextlib.suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)

    def _attempt(self, body: bytes | None) -> Any:
        address = urlsplit(self._url)
        kind = http.client.HTTPSConnection if address.scheme == "https" else http.client.HTTPConnection
        self._socket = None
        try:
            with contextlib.closing(kind(address.netloc, timeout=_CONNECT_SECONDS)) as connection:
                connection.connect()
                self._socket = connection.sock
                connection.sock.settimeout(self._timeout)
                if self._cancelled.is_set():
                    raise RollgradeError("The request was cancelled.")
                # A server that refuses a large body may hang up early; its reply still says why.
                with contextlib.suppress(BrokenPipeError, ConnectionResetError):
                    connection.request("POST" if body else "GET", address.path, body, self._headers)
                response = connection.getresponse()
                return self._read(response, response.read())
        except ssl.SSLCertVerificationError as error:
            raise RollgradeError(f"{self._url} has a certificate that is not trusted: {error}") from None
        except (OSError, http.client.HTTPException) as error:
            if isinstance(error, TimeoutError) and self._socket is not None:
                raise RollgradeError(
                    f"{self._url} gave no answer in {self._timeout:g} s (timeout)."
                ) from None
            raise _PassingError(f"Cannot reach {self._url}: {error}. Is `rollgrade serve` running?") from None

    def _read(self, response: http.client.HTTPResponse, body: bytes) -> Any:
        try:
            reply = json.loads(body)
        except ValueError:
            reply = None
        status = response.status
        if status == 200:
            return reply
        said = reply.get("error") if isinstance(reply, dict) else None
        fault = said if isinstance(said, dict) else {}
        message = f"{self._url} answered {status}: {fault.get('message', response.reason)}"
        if status == 401:
            message += " The client reads its token from ROLLGRADE_SERVE_TOKEN."
        if status == 413:
            message += " An adapter leaves out a large column that no check reads with columns={NAME: None}."
        # The server's own 502 is final: a wrong judge key, a spent budget. A gateway's is not.
        if status in (429, 503) or (status in (502, 504) and not fault):
            error = _PassingError(message, status)
            error.retry_after = _seconds(response.getheader("Retry-After", ""))
            raise error
        raise RollgradeError(message, status, fault.get("field"))


def _seconds(retry_after: str) -> float:
    with contextlib.suppress(ValueError):
        return max(0.0, float(retry_after))
    with contextlib.suppress(ValueError):
        return max(0.0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    return 0.0
