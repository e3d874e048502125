import asyncio
import inspect
import json
import os
import subprocess
import sys
import time
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from fractions import Fraction
from functools import partial
from hashlib import sha256
from http.client import HTTPConnection
from types import SimpleNamespace

import pytest

from rollgrade import RollgradeError, local_server
from rollgrade._checks import FunctionChecks
from support import CHILD_ENV, COMMAND, needs, rollouts, scripted_server, stops

RETURNED = {
    "share": 0.25,
    "true": True,
    "false": False,
    "explained": {"score": 0.5, "reason": "Half of it."},
    "none": None,
    "text": "1",
    "nan": float("nan"),
    "list": [1],
    "no score": {"reward": 1},
    "other": Fraction(1, 2),
}
LIMIT = 5


def scripted(subject):
    if subject["answer"] == "exit":
        sys.exit(0)
    if subject["answer"] == "die":
        os._exit(1)
    return RETURNED[subject["answer"]]


def names_a_pear(subject):
    return "pear" in subject["answer"]


@contextmanager
def served(function, **options):
    """Calls a function as the server does, without one. Gives its score, its error, or else the status."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with FunctionChecks() as functions:
        check = functions.serve({"name": "tried", "score": function, **options})

        def ask(answer, secret=functions.environment[check["apiKeyEnv"]]):
            body, headers = json.dumps({"answer": answer}).encode(), {"Authorization": f"Bearer {secret}"}
            try:
                with opener.open(urllib.request.Request(check["url"], body, headers)) as reply:
                    return json.load(reply)["score"]
            except urllib.error.HTTPError as error:
                return json.load(error)["error"]["message"] if error.code == 422 else error.code

        yield ask


@pytest.fixture(scope="module")
def scripted_client():
    reward = {"preset": "none", "checks": [scripted]}
    with local_server(reward=reward, command=COMMAND) as client:
        yield client


def test_a_function_gives_a_number_a_truth_or_a_score_with_a_reason(scripted_client):
    output = scripted_client.score(rollouts("share", "true", "false", "explained"))
    assert output["rewards"] == [0.25, 1, 0, 0.5]
    assert output["results"][3]["passes"]["scripted"]["rationale"] == "Half of it."


def test_a_bad_return_value_counts_at_the_worst(scripted_client):
    bad = ["none", "text", "nan", "list", "no score", "other"]
    output = scripted_client.score(rollouts("true", *bad))
    assert output["rewards"] == [1, *[0] * len(bad)]
    for text, result in zip(bad, output["results"][1:], strict=True):
        assert f"it returned {RETURNED[text]!r}" in result["reason"]


def test_an_exception_counts_at_the_worst_is_logged_once_and_never_stops_the_check(scripted_client, caplog):
    output = scripted_client.score(rollouts(*[f"unknown {n}" for n in range(40)], "exit", "die", "true"))
    assert output["rewards"] == [*[0] * 42, 1]
    assert "KeyError: 'unknown 0'" in output["results"][0]["reason"]
    assert [caplog.text.count(f"\n{kind}: ") for kind in ("KeyError", "SystemExit")] == [1, 1]
    assert "Traceback" in caplog.text


def test_functions_join_a_reward_file_and_a_log_goes_on_after_a_restart(tmp_path):
    reward = tmp_path / "reward.yaml"
    reward.write_text("preset: none\nchecks:\n  - { name: stop, type: regex, pattern: '\\.$', weight: 1 }\n")
    seen = []

    async def records(subject):
        seen.append(subject)
        return 1

    checks = [{"name": "pear", "score": names_a_pear, "weight": 3}, records]
    for step in (0, 1):
        with local_server(reward=reward, checks=checks, log=tmp_path / "run", command=COMMAND) as client:
            rows = [
                {**row, "step": step, "kind": "fruit"}
                for row in rollouts("<think>Hm</think>A pear", "A fig.")
            ]
            assert client.score(rows)["rewards"] == [0.75, 0.25]

    subject = next(subject for subject in seen if "pear" in subject["answer"])
    assert (subject["answer"], subject["finishReason"], subject["info"]["kind"]) == ("A pear", None, "fruit")
    logged = (tmp_path / "run/results.jsonl").read_text().splitlines()
    assert [json.loads(line)["step"] for line in logged] == [0, 0, 1, 1]


def test_a_function_is_not_called_without_the_secret():
    calls = []
    with served(lambda subject: calls.append(subject) or 1, inProcess=True) as ask:
        assert (ask("A pear.", secret="wrong"), calls) == (401, [])
        assert (ask("A pear."), len(calls)) == (1, 1)


def test_math_verify_works_with_its_alarm():
    math_verify = needs("math_verify")
    gold = "$\\frac{1}{2}$"
    with served(
        lambda subject: math_verify.verify(*map(math_verify.parse, (gold, subject["answer"])))
    ) as ask:
        assert [ask("So it is $0.5$."), ask("So it is $0.6$.")] == [True, False]


def test_a_time_out_stops_the_function_and_what_it_started(tmp_path):
    def computes(subject):
        if subject["answer"] == "hang":
            (tmp_path / "worker").write_text(str(os.getpid()))
            (tmp_path / "child").write_text(str(subprocess.Popen(["sleep", "60"]).pid))
            # It holds the interpreter's lock, so no thread or signal handler could end it.
            return sum(range(10**10))
        return 1

    with served(computes, timeoutMs=1000) as ask:
        assert "Raise timeoutMs" in ask("hang")
        assert stops(tmp_path / "worker") and stops(tmp_path / "child")
        assert ask("quick") == 1


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere a worker ends when its call does.")
def test_a_stuck_function_dies_with_the_trainer(tmp_path):
    script = (
        "import os, pathlib, sys\n"
        "from rollgrade._workers import Workers\n"
        "def stuck(trainer):\n"
        "    pathlib.Path(sys.argv[1]).write_text(str(os.getpid()))\n"
        "    os.kill(trainer, 9)\n"
        "    sum(range(10**10))\n"
        "Workers(stuck, stuck, 1).call(os.getpid(), 60)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "worker"], env={**os.environ, **CHILD_ENV})
    assert stops(tmp_path / "worker")


def test_an_async_function_is_cancelled_at_its_time_out():
    ended = []

    async def waits(_subject):
        try:
            await asyncio.sleep(60)
        finally:
            ended.append(True)

    with served(waits, timeoutMs=50) as ask:
        assert "TimeoutError" in ask("A pear.")
        deadline = time.monotonic() + 20
        while not ended:
            assert time.monotonic() < deadline
            time.sleep(0.01)


def test_the_wait_for_a_worker_is_not_counted_as_the_functions_time():
    with (
        served(lambda _: time.sleep(0.1) or os.getpid(), timeoutMs=1000, concurrency=1) as ask,
        ThreadPoolExecutor(12) as pool,
    ):
        (worker,) = set(pool.map(ask, "x" * 12))
    assert isinstance(worker, int)


def test_two_functions_never_fork_at_once(monkeypatch):
    fork, forking, counts = os.fork, [], []

    def slow_fork():
        forking.append(1)
        counts.append(len(forking))
        time.sleep(0.1)
        try:
            return fork()
        finally:
            forking.pop()

    monkeypatch.setattr(os, "fork", slow_fork)
    checks = [{"name": name, "score": names_a_pear, "weight": 1} for name in ("one", "two", "three")]
    with local_server(reward={"preset": "none"}, checks=checks, command=COMMAND) as client:
        assert client.score(rollouts("A pear.", "A plum.", "Two pears."))["rewards"] == [1, 0, 1]
    assert set(counts) == {1}


def test_a_function_sees_what_the_trainer_changes_between_batches(monkeypatch):
    stage, settings, table = 1, SimpleNamespace(bonus=0), {"a": [0]}
    with served(lambda _: stage + settings.bonus + table["a"][0] + LIMIT) as ask:
        scores = [ask("")]
        stage = 2
        scores.append(ask(""))
        settings.bonus = 1
        scores.append(ask(""))
        table["a"][0] = 1
        scores.append(ask(""))
        monkeypatch.setitem(globals(), "LIMIT", 6)
        assert [*scores, ask("")] == [6, 7, 8, 9, 10]


def test_a_change_that_stays_in_the_worker_is_pointed_out(caplog):
    seen = []
    with served(lambda subject: seen.append(subject) or 1) as ask:
        ask("A pear.")
    assert '"inProcess": True' in caplog.text


def test_a_worker_shares_no_connection_with_the_trainer():
    with scripted_server(lambda _: None) as server:
        connection = HTTPConnection(server.url.removeprefix("http://"))
        connection.connect()
        with served(lambda _: connection.sock.getpeername()[1]) as ask:
            assert "OSError" in ask("")
        assert connection.sock.getpeername()[1] == server.server_port
        connection.close()


def short(subject, limit=100):
    return len(subject["answer"]) <= limit


def test_a_log_can_tell_functions_that_differ_only_in_what_is_bound_to_them():
    def closure(limit):
        return lambda subject: short(subject, limit)

    def with_default(limit):
        return lambda subject, limit=limit: short(subject, limit)

    with FunctionChecks() as functions:
        for bind in (lambda limit: partial(short, limit=limit), closure, with_default):
            first, same, other = (functions.serve({"name": "a", "score": bind(n)})["id"] for n in (9, 9, 3))
            assert first == same != other
        # What the first release wrote in its logs.
        source = inspect.getsource(names_a_pear).encode()
        assert functions.serve(names_a_pear)["id"] == f"python:names_a_pear:{sha256(source).hexdigest()[:12]}"


def test_a_mistake_in_a_dict_is_named(capfd):
    with (
        pytest.raises(RollgradeError, match="exited with 2"),
        local_server(reward={"presett": "none"}, command=COMMAND),
    ):
        pass
    assert "presett" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("flags", "options", "fault"),
    [
        (["reward.yaml"], {}, "as reward="),
        (["--config=a.yaml"], {"reward": {}}, "only one"),
        (["--log", "a"], {"log": "b"}, "only one"),
        ([], {"checks": names_a_pear}, "list of functions"),
        ([], {"checks": [lambda _: 1]}, "no name"),
        ([], {"checks": [{"score": names_a_pear, "cache": "a"}]}, "no option 'cache'"),
        ([], {"checks": [{"score": names_a_pear, "timeoutMs": "1s"}]}, "timeoutMs must"),
        ([], {"reward": {"judge": object()}}, "JSON data"),
    ],
)
def test_a_mistaken_call_says_what_to_do(flags, options, fault):
    with (
        pytest.raises((TypeError, ValueError), match=fault),
        local_server(*flags, **options, command=COMMAND),
    ):
        pass
