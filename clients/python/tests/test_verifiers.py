"""A real verifiers environment, with a scripted policy."""

import asyncio
from types import SimpleNamespace

import pytest

from rollgrade import RollgradeError
from support import LIST, PROSE, UNJUDGED, needs, recording, scripted_policy


def evaluate(rubric, replies, row=None, **options):
    vf = needs("verifiers")
    dataset = needs("datasets").Dataset.from_list([{"question": "Name a fruit.", **(row or {})}])
    environment = vf.SingleTurnEnv(dataset=dataset, system_prompt="Be warm.", rubric=rubric)
    with scripted_policy(*replies) as policy:
        config = vf.ClientConfig(api_base_url=f"{policy.url}/v1", api_key_var="NO_KEY", max_retries=0)
        run = environment.evaluate(config, "scripted", rollouts_per_example=len(replies), **options)
        return sorted(asyncio.run(run)["outputs"], key=lambda output: output["reward"])


def ended(*texts):
    return [(text, "stop") for text in texts]


def rewards(outputs):
    return [round(output["reward"], 9) for output in outputs]


@pytest.fixture
def rubric(client):
    return needs("rollgrade.verifiers").Rubric(client)


def test_an_environment_scores_whole_groups_and_keeps_the_evidence(rubric):
    outputs = evaluate(rubric, ended(LIST, PROSE, LIST), state_columns=["rollgrade"])
    assert rewards(outputs) == [0.09, 0.09, 0.9]
    assert [output["metrics"]["rollgrade_listMajority"] for output in outputs] == [0.1, 0.1, 1]
    assert outputs[0]["rollgrade"]["passes"]["adherence"]["status"] == "done"


def test_independent_scoring_leaves_the_list_step_out(rubric):
    assert rewards(evaluate(rubric, ended(LIST, LIST), independent_scoring=True)) == [0.9, 0.9]


def test_info_answer_and_truncation_reach_the_server(rubric):
    assert rewards(evaluate(rubric, ended(PROSE), {"info": {"word_requirement": "Be verbose"}})) == [0]
    assert rewards(evaluate(rubric, ended(PROSE), {"answer": "a contradiction"})) == [0]
    assert rewards(evaluate(rubric, [(PROSE, "length")])) == [0.09]


def test_a_judge_failure_is_not_reward_zero(rubric):
    outputs = evaluate(rubric, ended(PROSE, UNJUDGED))
    assert rewards(outputs) == [0.9, 0.9]
    assert sum(output["metrics"]["rollgrade_unscored"] for output in outputs) == 1
    with pytest.raises(RollgradeError, match="unscored"):
        evaluate(rubric, ended(UNJUDGED, UNJUDGED))


def test_other_reward_functions_add_to_it(rubric):
    rubric.add_reward_func(lambda completion: 1.0, weight=0.5)
    assert rewards(evaluate(rubric, ended(PROSE))) == [1.4]


def test_an_episode_that_crashed_is_a_failed_generation(rubric):
    outputs = evaluate(rubric, [(None, None), (PROSE, "stop")], state_columns=["rollgrade"])
    (crashed,) = (output for output in outputs if output.get("error"))
    assert crashed["rollgrade"]["reason"].startswith("Generation failed: ModelError")
    assert (rewards(outputs), crashed["metrics"]["rollgrade_unscored"]) == ([0.9, 0.9], 1)


def test_a_group_that_crashed_whole_does_not_stop_the_run(rubric):
    outputs = evaluate(rubric, [(None, None)] * 2)
    assert [(output["reward"], output["metrics"]["rollgrade_unscored"]) for output in outputs] == [(0, 1)] * 2


def test_an_empty_reply_is_the_policys_own_though_verifiers_calls_it_an_error(rubric):
    assert rewards(evaluate(rubric, ended("", PROSE))) == [0, 0.9]


def test_only_what_the_policy_cannot_cause_is_sent_as_an_error():
    vf = needs("verifiers")
    step = {"response": SimpleNamespace(usage=SimpleNamespace(completion_tokens=4))}
    begun = {"prompt": "Name a fruit.", "completion": PROSE, "trajectory": [step, step]}
    endings = [
        ({}, None),
        ({"error": vf.SandboxError("Gone.")}, "error"),
        ({"error": vf.ToolParseError("Not JSON.")}, "length"),
        ({"timed_out": True}, "length"),
        ({"prompt_too_long": True}, "length"),
        ({"prompt_too_long": True, "trajectory": []}, "error"),
    ]
    with recording() as (client, sent):
        for ending, _ in endings:
            asyncio.run(needs("rollgrade.verifiers").Rubric(client).score_rollout(vf.State(begun | ending)))
    assert [rollout.get("finishReason") for rollout in sent] == [finish for _, finish in endings]
    assert sent[0]["completionTokens"] == 8
