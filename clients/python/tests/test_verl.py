"""Calls compute_score as verl's reward loop does: by keyword, one response at a time, all at once."""

import asyncio
import sys
from types import SimpleNamespace

import pytest

from rollgrade import RollgradeError
from rollgrade.verl import compute_score
from support import LIST, PROSE, UNJUDGED, needs, recording

PROMPT = [{"role": "user", "content": "Name a fruit."}]


def score(client, rows, truth=None, **reward_kwargs):
    async def all_at_once():
        shared = {"ground_truth": truth, "url": client.url, "retry_for": 0, **reward_kwargs}
        return await asyncio.gather(
            *(
                compute_score(data_source=source, solution_str=text, extra_info=extra, **shared)
                for source, text, extra in rows
            )
        )

    return asyncio.run(all_at_once())


def test_without_a_group_id_the_list_step_is_left_out(client):
    assert score(client, [("fruit", LIST, {"prompt": PROMPT})])[0]["score"] == 0.9


def test_a_group_larger_than_any_thread_pool_is_assembled(client):
    extra = {"prompt": PROMPT, "groupId": 0, "groupSize": 48}
    rows = score(client, [("large", text, extra) for text in [LIST] * 47 + [PROSE]])
    assert [row["score"] for row in rows] == pytest.approx([0.09] * 47 + [0.9])


def test_two_sources_with_one_group_id_stay_apart(client):
    extra = {"prompt": PROMPT, "groupId": 0, "groupSize": 2}
    rows = score(client, [("a", LIST, extra), ("b", LIST, extra), ("a", LIST, extra), ("b", PROSE, extra)])
    assert [row["score"] for row in rows] == pytest.approx([0.09, 0.9, 0.09, 0.9])


def test_unscored_gets_its_siblings_mean_and_every_row_has_the_same_keys(client):
    extra = {"prompt": PROMPT, "groupId": 0, "groupSize": 3}
    rows = score(client, [("failing", text, extra) for text in (UNJUDGED, PROSE, "")])
    assert [(row["score"], row["rollgrade_unscored"]) for row in rows] == [(0.45, 1), (0.9, 0), (0, 0)]
    assert rows[0].keys() == rows[1].keys() == rows[2].keys()
    assert {type(value) for row in rows for value in row.values()} == {float}


def test_a_lone_judge_failure_raises(client):
    with pytest.raises(RollgradeError, match="unscored"):
        score(client, [("fruit", UNJUDGED, {"prompt": PROMPT})])


def test_the_prompt_must_be_in_extra_info(client):
    row = ("sums", PROSE, {"question": "Name a fruit.", "length": "verbose"})
    with pytest.raises(ValueError, match=r"question.*prompt_key"):
        score(client, [row])
    assert score(client, [row], prompt_key="question")[0]["score"] == 0


def test_the_ground_truth_is_the_reference_where_it_is_text(client):
    rows = [("fruit", PROSE, {"prompt": PROMPT})]
    assert score(client, rows, truth="a contradiction")[0]["score"] == 0
    assert score(client, rows, truth={"tests": ["a contradiction"]})[0]["score"] == 0.9


class Base:
    """Stands in for verl's RewardManagerBase, which needs Ray."""

    def __init__(self, config, tokenizer, compute_score):
        self.config, self.tokenizer = config, tokenizer


class Words:
    """A tokenizer whose tokens are pieces of text."""

    all_special_ids = (0, 1)
    pieces = ("<pad>", "<end>", "assistant\n", "<think>", "Hm.</think>", PROSE, " Yes.")

    def decode(self, ids, **_):
        return "".join(self.pieces[id_] for id_ in ids)


def test_the_manager_passes_on_the_prompt_prefix_tokens_cut_off_step_and_group(client, monkeypatch):
    numpy = needs("numpy")
    base = SimpleNamespace(RewardManagerBase=Base)
    monkeypatch.setitem(sys.modules, "verl.experimental.reward_loop.reward_manager.base", base)

    def item(response, step):
        prompt = [0, 2, 3]
        mask = numpy.array([id_ != 0 for id_ in prompt + response], dtype=int)
        tensors = {"prompts": numpy.array(prompt), "responses": numpy.array(response), "attention_mask": mask}
        row = {"data_source": "managed", "raw_prompt": numpy.array(PROMPT), "uid": "u1"}
        row |= {"extra_info": {"groupSize": 2}, "tool_extra_fields": {"global_steps": step}}
        return [SimpleNamespace(batch=tensors, non_tensor_batch=row)]

    async def both(url):
        reward = SimpleNamespace(custom_reward_function={"reward_kwargs": {"url": url}})
        actor = SimpleNamespace(rollout=SimpleNamespace(response_length=4))
        config = SimpleNamespace(reward=reward, actor_rollout_ref=actor)
        manager = needs("rollgrade.verl_manager").RewardManager(config=config, tokenizer=Words())
        # Under an asynchronous trainer, siblings may be sampled at different steps.
        items = item([4, 5, 1, 0], 3), item([4, 5, 6, 6], 4)
        return [each["reward_score"] for each in await asyncio.gather(*map(manager.run_single, items))]

    assert asyncio.run(both(client.url)) == pytest.approx([0.9, 0.09])
    with recording() as (recorder, sent):
        asyncio.run(both(recorder.url))
    expected = {"prompt": PROMPT, "responsePrefix": "assistant\n<think>", "completionTokens": 3, "step": 3}
    assert {**expected, "groupId": "managed/u1"}.items() <= min(sent, key=lambda row: row["step"]).items()
