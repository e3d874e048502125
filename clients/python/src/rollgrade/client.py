import asyncio
import json
import os
import warnings
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, cast
from urllib.parse import urlsplit

from rollgrade._call import Call
from rollgrade._exact import for_wire
from rollgrade.errors import RollgradeError, RollgradeWarning
from rollgrade.wire import Rollout, ScoreOutput

Row = Rollout | Mapping[str, Any]


class Client:
    """Scores rollouts at a `rollgrade serve`. It can be pickled, and shared between threads.

    Args:
        url: The server's address. Default: ROLLGRADE_URL, else http://127.0.0.1:8787.
        token: Default: ROLLGRADE_SERVE_TOKEN, read at each request so that no pickle holds it.
        timeout: Seconds to wait for one reply.
        retry_for: Seconds to keep trying while the server is busy or out of reach.
    """

    def __init__(
        self,
        url: str | None = None,
        *,
        token: str | None = None,
        timeout: float = 1500,
        retry_for: float = 300,
    ) -> None:
        self.url = _checked_url(url or os.environ.get("ROLLGRADE_URL") or "http://127.0.0.1:8787")
        if not (timeout > 0 and retry_for >= 0):
            raise ValueError("timeout must be above 0 seconds, and retry_for 0 or more")
        self.timeout = timeout
        self.retry_for = retry_for
        self._token = token

    def __repr__(self) -> str:
        return f"Client({self.url!r})"

    def score(
        self, rollouts: Iterable[Row], *, group_rules: bool = True, require_numbers: bool = False
    ) -> ScoreOutput:
        """POST /v1/score. Rollouts with one `exampleId` are a group; an unscored one's reward is None.

        The reply's warnings are also raised, as `RollgradeWarning`.

        Args:
            group_rules: False leaves out the list step, for a caller that holds no whole groups.
            require_numbers: An unscored rollout gets its scored siblings' mean; with none, this raises.
        """
        return _warn_of(self._score(self._new_call(), list(rollouts), group_rules, require_numbers))

    async def ascore(
        self, rollouts: Iterable[Row], *, group_rules: bool = True, require_numbers: bool = False
    ) -> ScoreOutput:
        """`score` for asyncio. Cancelling it cancels the server's work."""
        call = self._new_call()
        # Not a shared pool: members that wait for their siblings would fill it and keep those out.
        thread = ThreadPoolExecutor(1, "rollgrade")
        try:
            output = await asyncio.get_running_loop().run_in_executor(
                thread, self._score, call, list(rollouts), group_rules, require_numbers
            )
            return _warn_of(output)
        finally:
            call.cancel()
            thread.shutdown(wait=False)

    def weights(self) -> dict[str, float]:
        """The weight of each check that has a share in a result's `parts`."""
        return dict(self._new_call("/v1/reward").send()["parts"])

    def _new_call(self, path: str = "/v1/score") -> Call:
        token = (self._token or os.environ.get("ROLLGRADE_SERVE_TOKEN", "")).strip()
        if not (token.isascii() and token.isprintable()):
            # http.client's own error would quote it.
            raise ValueError("The token must be one line of ASCII; check ROLLGRADE_SERVE_TOKEN.")
        return Call(self.url + path, token, self.timeout, self.retry_for)

    def _score(
        self, call: Call, rollouts: list[Row], group_rules: bool, require_numbers: bool
    ) -> ScoreOutput:
        rows = [for_wire(rollout) for rollout in rollouts]
        request = {"rollouts": rows, "groupRules": group_rules, "requireNumbers": require_numbers}
        reply = call.send(json.dumps(request).encode())
        rewards = reply.get("rewards") if isinstance(reply, dict) else None
        if not isinstance(rewards, list) or len(rewards) != len(rollouts):
            raise RollgradeError(f"{self.url} did not give one reward a rollout. Is it `rollgrade serve`?")
        # JSON writes 0.0 as 0, and a trainer that sees only integers makes an integer tensor.
        reply["rewards"] = [None if reward is None else float(reward) for reward in rewards]
        return cast(ScoreOutput, reply)


def _warn_of(output: ScoreOutput) -> ScoreOutput:
    for warning in output.get("warnings", ()):
        warnings.warn(RollgradeWarning(warning["message"], warning["code"]), stacklevel=3)
    return output


def _checked_url(url: str) -> str:
    address = urlsplit(url.strip())
    if "@" in url or address.query:
        raise ValueError("The url must hold no password or query. Put the token in ROLLGRADE_SERVE_TOKEN.")
    if address.scheme not in ("http", "https") or not address.hostname or address.port == 0:
        raise ValueError(f"url: expected an address such as http://127.0.0.1:8787, not {url!r}")
    path = address.path.rstrip("/").removesuffix("/v1/score").removesuffix("/v1")
    return f"{address.scheme}://{address.netloc}{path}"
