"""Calls compute_score as verl's reward loop does: by keyword, one response at a time, all at once."""

import asyncio

import pytest

from rollgrade import RollgradeError
from rollgrade.verl import compute_score
from support import LIST, PROSE, UNJUDGED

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
