"""The laws of a reward, through the client and its adapters, on seeded random rewards and faults.

One server holds many rewards, each under a `when`, and each twice: as functions and as plain endpoints.
A response spells its own scores, and which check it breaks.
"""

import asyncio
import json
import os
import random
import sys
import time
from functools import partial
from types import SimpleNamespace
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from rollgrade import Client, RollgradeError, RollgradeWarning, local_server, missing
from rollgrade.trl import RewardFunction
from rollgrade.verl import compute_score
from support import COMMAND, rollouts, scripted_server
from trl_call import EOS, StandInTrainer

pytestmark = pytest.mark.filterwarnings("ignore::rollgrade.RollgradeWarning")

REWARDS, CHECKS, GROUPS, SIZE = 5, 3, 20, 4
SCALES = [{"min": 0, "max": 1}, {"min": -1, "max": 1}, {"min": 2, "max": 10}]
FAULTS = {
    "raise": lambda: 1 / 0,
    "exit": lambda: sys.exit(0),
    "die": lambda: os._exit(0),
    "none": lambda: None,
    "nan": lambda: float("nan"),
}
TOLERANCE = 1e-9


def spelt(subject, place, scale):
    said = json.loads(subject["answer"] or '{"scores": [0.5, 0.5, 0.5]}')
    if said.get("breaks") == place:
        return FAULTS[said["by"]]()
    return scale["min"] + said["scores"][place] * (scale["max"] - scale["min"])


def random_checks(rng, url):
    checks = []
    for number in range(REWARDS):
        for place in range(CHECKS):
            weight = rng.choice([3, 1, -2] if place == 0 else [1, 0.5, -1, 0, None, None])
            role = {"floor": rng.choice([0, 0.5])} if weight is None else {"weight": weight}
            scale = rng.choice(SCALES)
            options = {**role, "scale": scale}
            python = {"name": f"python{number}{place}", "score": partial(spelt, place=place, scale=scale)}
            http = {"name": f"http{number}{place}", "type": "http", "maxRetries": 0}
            http["url"] = f"{url}/{place}/{SCALES.index(scale)}"
            checks.append({**python, **options, "when": {"task": f"python{number}"}})
            checks.append({**http, **options, "when": {"task": f"http{number}"}})
    return checks


@pytest.fixture(scope="module", params=["mean", "sum"])
def lawful(request):
    def endpoint(body):
        _, place, scale = body.pop("path").split("/")
        is_broken = json.loads(body["answer"] or "{}").get("breaks") == int(place)
        return (500, {}, {}) if is_broken else (200, {}, spelt(body, int(place), SCALES[int(scale)]))

    with scripted_server(endpoint, with_path=True) as server:
        reward = {"preset": "none", "checks": random_checks(random.Random(request.param), server.url)}
        if request.param == "sum":
            reward["combine"] = "sum"
        with local_server(reward=reward, command=COMMAND) as client:
            yield Client(client.url, retry_for=0)


def random_groups(harm, kind="python"):
    """The same groups at each call. `harm` says what befalls the first member of each."""
    rng, rows = random.Random(7), []
    for group in range(GROUPS):
        fault = {"breaks": rng.randrange(CHECKS), "by": rng.choice(sorted(FAULTS))}
        for member in range(SIZE):
            own = harm if member == 0 else None
            said = {"scores": [rng.choice([0, 0.25, 0.5, 1]) for _ in range(CHECKS)]}
            text = "" if own == "empty" else json.dumps(said | (fault if own == "fails" else {}))
            row = {
                "exampleId": group,
                "prompt": "Score.",
                "completion": text,
                "task": f"{kind}{group % REWARDS}",
            }
            rows.append(row | {"finishReason": "length" if own == "cut-off" else "stop"})
    return rows


def through_trl(client, rows, functions=None):
    """Each function's rewards."""
    trainer = StandInTrainer(SIZE)
    trainer.reward_funcs = functions or [RewardFunction(client)]
    texts = [row["completion"] for row in rows]
    ids = [[5, 5, 5 if row["finishReason"] == "length" else EOS] for row in rows]
    columns = {"completion_ids": ids, "task": [row["task"] for row in rows]}
    return [trainer.call(function, texts, **columns) for function in trainer.reward_funcs]


def through_verl(client, rows):
    def call(row):
        extra = {"prompt": "Score.", "task": row["task"], "groupId": row["exampleId"], "groupSize": SIZE}
        return compute_score("laws", row["completion"], None, extra, url=client.url, retry_for=0)

    async def all_at_once():
        return [figures["score"] for figures in await asyncio.gather(*map(call, rows))]

    return asyncio.run(all_at_once())


@pytest.mark.parametrize("harm", ["fails", "empty", "cut-off"])
def test_a_response_that_fails_a_check_or_is_unfinished_never_gains(lawful, harm):
    before, after = (lawful.score(random_groups(each))["rewards"] for each in (None, harm))
    assert None not in after
    changes = [new - old for old, new in zip(before, after, strict=True)]
    assert max(changes[::SIZE]) <= TOLERANCE
    assert min(changes[::SIZE]) < 0
    assert {change for at, change in enumerate(changes) if at % SIZE} == {0}
    if harm != "fails":
        assert all(after[at] <= min(after[at : at + SIZE]) + TOLERANCE for at in range(0, len(after), SIZE))


@pytest.mark.parametrize("harm", ["fails", "cut-off"])
def test_the_client_and_the_adapters_give_the_rewards_of_plain_http(lawful, harm):
    request = Request(
        f"{lawful.url}/v1/score", json.dumps({"rollouts": random_groups(harm, "http")}).encode()
    )
    with build_opener(ProxyHandler({})).open(request) as reply:
        expected = json.load(reply)
    rows = random_groups(harm)
    output = lawful.score(rows)
    assert (output["rewards"], output["advantages"]) == (expected["rewards"], expected["advantages"])
    assert through_trl(lawful, rows) == [expected["rewards"]]
    if harm == "fails":
        assert through_verl(lawful, rows) == expected["rewards"]


@pytest.mark.parametrize("harm", ["fails", "cut-off"])
def test_trls_function_for_each_check_sum_to_the_reward_and_none_of_them_gains(lawful, harm, monkeypatch):
    rewards = lawful.score(random_groups(harm))["rewards"]
    functions, requests, score = RewardFunction(lawful).per_check(), [], lawful.score
    monkeypatch.setattr(lawful, "score", lambda *rows, **how: requests.append(1) or score(*rows, **how))
    before, after = (through_trl(lawful, random_groups(each), functions) for each in (None, harm))
    assert len(requests) == 2
    assert [sum(part or 0 for part in row) for row in zip(*after, strict=True)] == pytest.approx(rewards)
    for old, new in zip(before, after, strict=True):
        assert all((b or 0) <= (a or 0) + TOLERANCE for a, b in zip(old, new, strict=True))


def shows(subject):
    return {"score": 1, "reason": repr({name: subject["info"][name] for name in subject["answer"].split()})}


def names_the_city(subject):
    city = subject["info"].get("city")
    return city in subject["answer"] if city else missing("city")


def slow(subject):
    time.sleep(60 * (subject["answer"] == "hang"))
    return 0.5


@pytest.fixture(scope="module")
def stock():
    checks = {
        "shows": {"score": shows},
        "needs": {"score": names_the_city},
        "may": {"score": names_the_city, "optional": True},
        "signed": {"score": lambda subject: json.loads(subject["answer"]), "scale": SCALES[1]},
        "unscaled": {"score": lambda subject: json.loads(subject["answer"])},
        "slow": {"score": slow, "timeoutMs": 1000},
        "right": {"type": "match"},
    }
    listed = [{**check, "name": name, "weight": 1, "when": {"task": name}} for name, check in checks.items()]
    always = {"name": "always", "type": "regex", "pattern": ".", "weight": 10, "when": {"task": "may"}}
    with local_server(
        reward={"preset": "none", "combine": "sum", "checks": [*listed, always]}, command=COMMAND
    ) as own:
        yield Client(own.url, retry_for=0)


def scored(client, task, *texts, **columns):
    return client.score({**row, "task": task, **columns} for row in rollouts(*texts))


COLUMNS = {"whole": 2.0, "huge": 2**64, "blank": "", "absent": None, "step": 3, "status": "new", "reward": 1}
COLUMNS |= {"nested": {"rows": [1, 1.0, float("inf"), -(2**70), 1e22]}, "answer": 4.0}


@pytest.mark.parametrize("place", ["columns", "info"])
def test_a_check_sees_the_row_as_it_was_written(stock, place):
    given = COLUMNS if place == "columns" else {"info": COLUMNS}
    (result,) = scored(stock, "shows", " ".join(COLUMNS), **given)["results"]
    assert result["passes"]["shows"]["rationale"] == repr(COLUMNS)


def test_a_check_sees_a_trainers_columns_as_they_were_written(stock, monkeypatch):
    outputs, score = [], stock.score
    monkeypatch.setattr(
        stock, "score", lambda *rows, **how: outputs.append(score(*rows, **how)) or outputs[0]
    )
    row = {**COLUMNS, "error": "none", "length": 412}
    columns = {name: [value] for name, value in row.items()} | {
        "trainer_state": SimpleNamespace(global_step=9)
    }
    StandInTrainer(1).call(RewardFunction(stock), [" ".join([*row, "reference"])], task=["shows"], **columns)
    assert outputs[0]["results"][0]["passes"]["shows"]["rationale"] == repr({**row, "reference": 4.0})


@pytest.mark.parametrize("truth", [["Christiania", "Oslo"], {"target": ["Christiania", "Oslo"]}])
def test_any_of_a_list_of_references_is_right(stock, truth):
    assert scored(stock, "right", "Oslo", "Bergen", reference=truth)["rewards"] == [1, 0]
    extra = {"prompt": "Which city?", "task": "right"}
    calls = (
        compute_score("qa", city, truth, extra, url=stock.url, retry_for=0) for city in ("Oslo", "Bergen")
    )
    assert [asyncio.run(call)["score"] for call in calls] == [1, 0]


def test_a_missing_input_never_pays_unless_the_check_is_optional(stock):
    with pytest.warns(RollgradeWarning) as raised:
        assert scored(stock, "needs", "Oslo", "Bergen")["rewards"] == [None, None]
    assert "missing-input" in [getattr(each.message, "code", None) for each in raised]
    assert scored(stock, "may", "Oslo")["rewards"] == [10]
    assert scored(stock, "may", "Oslo", city="Oslo")["rewards"] == [11]


def test_a_missing_reference_does_not_stop_a_trainer_that_needs_numbers(stock):
    call = compute_score(
        "qa", "Oslo", "", {"prompt": "Which city?", "task": "right"}, url=stock.url, retry_for=0
    )
    figures = asyncio.run(call)
    assert (figures["score"], figures["rollgrade_unscored"], figures["rollgrade_right"]) == (0, 1, 0)


def test_a_number_or_a_truth_is_on_the_checks_scale_and_one_off_it_is_an_error(stock):
    assert scored(stock, "signed", "1", "-1", "0.5", "true", "false")["rewards"] == [1, -1, 0.5, 1, -1]
    with pytest.raises(RollgradeError, match="scale"):
        scored(stock, "unscaled", "1", "-1")


def test_running_out_of_time_counts_at_the_worst(stock):
    output = scored(stock, "slow", "hang", "quick")
    assert output["rewards"] == [0, 0.5]
    assert "timeoutMs" in output["results"][0]["reason"]


def test_a_cache_never_gives_a_stale_score(tmp_path):
    def short(subject, limit):
        return len(subject["answer"]) <= limit

    def rewards(limit):
        # No fingerprint can see into a file.
        (tmp_path / "limit").write_text(str(limit))
        checks = [
            {"name": "bound", "score": partial(short, limit=limit), "weight": 1},
            {"name": "read", "score": lambda s: short(s, int((tmp_path / "limit").read_text())), "weight": 1},
        ]
        flags = "--cache", tmp_path / "cache"
        with local_server(*flags, reward={"preset": "none"}, checks=checks, command=COMMAND) as client:
            return client.score(rollouts("A pear."))["rewards"]

    assert (rewards(100), rewards(3)) == ([1], [0])
