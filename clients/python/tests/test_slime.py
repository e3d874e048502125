"""Calls the reward as slime's `async_rm` and `batched_async_rm` do."""

import asyncio
from types import SimpleNamespace

import pytest

from rollgrade.slime import reward
from support import LIST, PROSE, recording

PROMPT = "<|im_start|>user\nName a fruit.<|im_end|>\n<|im_start|>assistant\n"


def sample(text, status="completed", **fields):
    usual = {"prompt": PROMPT, "label": None, "metadata": {}, "group_index": 5, "index": 0}
    ending = {"status": SimpleNamespace(value=status), "response_length": 7}
    return SimpleNamespace(response=f"{text}<|im_end|>", **{**usual, **ending, **fields})


@pytest.fixture
def score(client, monkeypatch):
    monkeypatch.setenv("ROLLGRADE_URL", client.url)

    async def each(samples, group_rm):
        args = SimpleNamespace(n_samples_per_prompt=3, group_rm=group_rm)
        return await (
            reward(args, samples) if group_rm else asyncio.gather(*(reward(args, s) for s in samples))
        )

    return lambda *samples, group_rm=False: asyncio.run(each(list(samples), group_rm))


@pytest.mark.parametrize("group_rm", [False, True])
def test_training_has_whole_groups_and_cut_offs_with_or_without_group_rm(score, group_rm):
    samples = sample(LIST), sample(LIST, "truncated"), sample(PROSE)
    assert score(*samples, group_rm=group_rm) == pytest.approx([0.09, 0.009, 0.9])


def test_evaluation_waits_for_no_sibling(score):
    assert score(sample(LIST, group_index=None)) == [0.9]


def test_the_label_and_metadata_are_columns_and_tokens_are_counted(score, monkeypatch):
    with recording() as (client, sent):
        monkeypatch.setenv("ROLLGRADE_URL", client.url)
        labels = ["Oslo"], '{"target": ["Oslo"]}', "18"
        score(*(sample(PROSE, label=label, metadata={"task": "qa"}) for label in labels), group_rm=True)
    assert [rollout["info"]["reference"] for rollout in sent] == [["Oslo"], ["Oslo"], "18"]
    assert (sent[0]["task"], sent[0]["completionTokens"]) == ("qa", 7)
