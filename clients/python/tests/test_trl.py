import asyncio
import json
import pickle
import sys
from collections import Counter
from statistics import fmean
from types import SimpleNamespace

import pytest

from rollgrade import Client, RollgradeWarning, local_server
from rollgrade.trl import RewardFunction
from support import COMMAND, LIST, PROSE, UNJUDGED, needs, recording, run_ranks, scripted_server
from trl_call import BATCH, EOS, StandInTrainer


def sent(columns=None, trainer=None, completion=PROSE, **arguments):
    """The rollout that the server gets for one completion."""
    with recording() as (client, rollouts):
        (trainer or StandInTrainer(1)).call(
            RewardFunction(client, columns=columns), [completion], **arguments
        )
    return rollouts[0]


def test_groups_by_position_though_the_prompts_are_equal(client):
    rewards = StandInTrainer(2).call(RewardFunction(client), [LIST, LIST, LIST, PROSE])
    assert rewards == pytest.approx([0.09, 0.09, 0.9, 0.9])


def test_evaluation_has_its_own_group_size(client):
    trainer = StandInTrainer(2, eval_size=4, training=False)
    rewards = trainer.call(RewardFunction(client), [LIST, LIST, LIST, PROSE])
    assert rewards == pytest.approx([0.09, 0.09, 0.09, 0.9])


def test_unscored_is_none_and_each_pass_is_logged(client):
    trainer = StandInTrainer(4)
    rewards = trainer.call(RewardFunction(client), [PROSE, UNJUDGED, LIST, "[ANSWER] Pear"])
    assert rewards == [0.9, None, 0.9, 0]
    expected = {"unscored": 0.25, "list_share": 0.25, "markers": 0.75, "refusal": 0.9, "length_value": 3.75}
    assert {name: trainer.metrics[f"rollgrade/{name}"] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("version", "functions", "unscored"), [("1.20.0", 1, None), ("1.20.0", 2, 0.9), ("1.5.1", 1, 0.9)]
)
def test_none_is_not_given_where_trl_would_count_it_as_zero(
    client, monkeypatch, version, functions, unscored
):
    monkeypatch.setitem(sys.modules, "trl", SimpleNamespace(__version__=version))
    trainer = StandInTrainer(2)
    trainer.reward_funcs = [None] * functions
    assert trainer.call(RewardFunction(client), [PROSE, UNJUDGED]) == [0.9, unscored]


def test_only_a_completion_at_the_limit_with_no_end_token_is_cut_off(client):
    ids = [[5, 5, EOS], [5, 5, 5], [5, 5]]
    rewards = StandInTrainer(3).call(RewardFunction(client), [PROSE] * 3, completion_ids=ids)
    assert rewards == pytest.approx([0.9, 0.09, 0.9])


def test_columns_reach_the_rubric(client):
    columns = {"length": [None, "verbose", "", None], "expect": [None, None, "refuse", None]}
    info = [None, None, None, '{"length": "verbose"}']
    assert StandInTrainer(4).call(RewardFunction(client), [PROSE] * 4, **columns, info=info) == [0.9, 0, 0, 0]


def test_columns_can_be_renamed_and_left_out():
    columns = {"answer": [0], "length": [412], "info": [{"topic": "sums"}], "allow": [float("nan")]}
    rollout = sent({"reference": "answer", "length": None}, **columns, other=["x"])
    assert rollout["info"] == {"topic": "sums", "reference": 0}
    assert (rollout["other"], "answer" in rollout, "length" in rollout) == ("x", False, False)
    with pytest.raises(ValueError, match="anser"):
        sent({"reference": "anser"}, **columns)


def test_each_rollout_has_the_trainers_step_and_token_count_and_a_column_of_that_name_is_kept():
    rollout = sent(trainer_state=SimpleNamespace(global_step=7), completion_ids=[[5, EOS]], step=["mix"])
    assert (rollout["step"], rollout["completionTokens"], rollout["info"]["step"]) == (7, 2, "mix")


CALL = {"role": "assistant", "tool_calls": [{"type": "function", "function": {"name": "f", "arguments": {}}}]}
RESULT = {"role": "tool", "name": "f", "content": "A pear."}


@pytest.mark.parametrize(
    ("completion", "tools", "rounds", "finish"),
    [
        ([CALL], [print], 9, "length"),
        ([CALL, RESULT, CALL], [print], 9, "length"),
        ([CALL, RESULT], [print], 9, "length"),
        ([CALL, RESULT, {"role": "assistant", "content": PROSE}], [print], 9, None),
        ([CALL, RESULT, CALL], [print], 1, None),
        ([CALL], [], 9, None),
    ],
)
def test_a_tool_episode_is_cut_off_only_if_it_ran_out_of_tokens(completion, tools, rounds, finish):
    trainer = StandInTrainer(1)
    trainer.tools, trainer.max_tool_calling_iterations = tools, rounds
    assert sent(None, trainer, completion, completion_ids=[[5, EOS]]).get("finishReason") == finish


def as_the_async_trainer_calls(functions, completions, ids):
    """Through its own code, after the pickling that takes the functions to its rollout process."""
    loop = needs("trl.trainer.async_grpo_trainer").AsyncRolloutLoop
    own = SimpleNamespace(reward_funcs=pickle.loads(pickle.dumps(functions)), _env_reward_types=[])
    own.reward_func_names = [function.__name__ for function in functions]
    group = SimpleNamespace(
        prompts=[[{"role": "user", "content": "Name a fruit."}]] * len(ids),
        completions=[[{"role": "assistant", "content": text}] for text in completions],
        completions_ids=ids,
        reward_kwargs={},
        rollout_rewards=[None] * len(ids),
    )
    return asyncio.run(loop._calculate_rewards(own, group))[:-1].tolist()


def test_the_async_trainer_works_with_its_config_and_tokenizer_or_is_told_to_pass_them(client):
    args = SimpleNamespace(num_generations=3, max_completion_length=3)
    reward = RewardFunction(client, args=args, processing_class=StandInTrainer(3).processing_class)
    batch = [PROSE, PROSE, UNJUDGED], [[5, 5, EOS], [5, 5, 5], [EOS]]
    assert as_the_async_trainer_calls([reward], *batch) == [pytest.approx([0.9, 0.09, 0.495])]
    with pytest.raises(ValueError, match="args= and processing_class="):
        as_the_async_trainer_calls([RewardFunction(client)], *batch)
    with pytest.warns(RollgradeWarning, match="args= and processing_class="):
        as_the_async_trainer_calls([RewardFunction(client, num_generations=3)], [PROSE] * 3, batch[1])


def test_columns_are_read_as_those_of_a_file_are(client):
    def reward(columns=None, **row):
        return StandInTrainer(1).call(RewardFunction(client, columns=columns), [PROSE], **row)[0]

    assert reward(label=["unsafe"]) == 0
    assert reward({"expect": None}, label=["unsafe"]) == 0.9
    assert reward(ground_truth=["a contradiction"]) < 0.9
    assert reward(system=["Answer in verse."], group_id=[3], groupSize=["large"], tools=[object()]) == 0.9


def test_a_large_column_is_sent_unless_it_is_left_out_and_a_sound_is_not():
    columns = {"tests": ["x" * 20_000], "audio": [{"array": needs("numpy").zeros(16_000)}]}
    rollout = sent(**columns)
    assert (len(rollout["tests"]), "audio" in rollout) == (20_000, False)
    assert "tests" not in sent({"tests": None}, **columns)


def test_tool_calls_and_results_are_sent_and_images_are_not():
    call = {"type": "tool_use", "name": "look", "input": {}}
    content = [{"type": "image", "image": "AAAA", "text": None}, call]
    assert sent(prompts=[[{"role": "assistant", "content": content}]])["prompt"][0]["content"] == [call]


def test_images_stay_behind():
    parts = [{"type": "image", "image": object(), "text": None}, {"type": "text", "text": "Which fruit?"}]
    assert sent(prompts=[[{"role": "user", "content": parts}]])["prompt"][0]["content"] == parts[1:]


def test_without_a_trainer_the_group_size_must_be_given_and_fit(client):
    def call(size, prompts):
        reward = pickle.loads(pickle.dumps(RewardFunction(client, num_generations=size)))
        return reward(prompts=prompts, completions=[LIST] * len(prompts))

    assert call(2, ["a", "a"]) == pytest.approx([0.09, 0.09])
    for size, prompts, fault in [(None, "aa", "Pass num_gen"), (2, "aaa", "whole"), (4, "aabb", "different")]:
        with pytest.raises(ValueError, match=fault):
            call(size, list(prompts))


def test_the_async_trainers_threads_share_one_request_and_a_reward_with_no_parts_is_kept_whole():
    results = [{"parts": {"right": 0.75}}, {}, {}]
    with scripted_server(lambda _: (200, {}, {"rewards": [0.75, -1, 0], "results": results})) as server:
        client = Client(server.url)
        client.weights = {"right": 3, "calm": 1}.copy
        args = SimpleNamespace(num_generations=3, max_completion_length=3)
        reward = RewardFunction(client, args=args, processing_class=StandInTrainer(3).processing_class)
        right, calm = as_the_async_trainer_calls(reward.per_check(), [PROSE] * 3, [[EOS]] * 3)
    assert (right, calm) == ([0.75, -0.5, 0], pytest.approx([float("nan"), -0.5, 0], nan_ok=True))
    assert len(server.requests) == 1


@pytest.fixture(scope="module")
def ranks(client, tmp_path_factory):
    needs("torch")
    return run_ranks("trl_call.py", tmp_path_factory.mktemp("ranks"), client.url)


def test_two_ranks_that_split_a_group_get_the_rewards_and_metrics_of_one_process(client, ranks):
    alone = StandInTrainer(4)
    rewards = alone.call(RewardFunction(client), BATCH)
    assert rewards[4:8] == pytest.approx([0.09, 0.09, 0.09, 0.9])
    assert ranks[0]["rewards"] + ranks[1]["rewards"] == rewards
    assert ranks[0]["uneven"] + ranks[1]["uneven"] == rewards
    assert ranks[0]["metrics"] == ranks[1]["metrics"] == alone.metrics


def test_a_fault_in_one_ranks_rows_is_raised_on_both(ranks):
    for rank in ranks:
        assert "rollouts[6].info.expect" in rank["refused"]
        assert "On rank 1, ValueError: info" in rank["unreadable"]


SUMMED = {
    "preset": "none",
    "combine": "sum",
    "checks": [
        {"name": "pears", "type": "regex", "pattern": "pears", "scale": {"min": -1, "max": 1}, "weight": 2},
        {"name": "short", "type": "length", "unit": "tokens", "max": 2, "tolerance": 4, "weight": 0.5},
        {"name": "figs", "score": lambda subject: "figs" not in subject["answer"], "floor": 0.5},
    ],
}


def summed(text, ids):
    """SUMMED, written out. The least is -2, and the factor shrinks what lies above it."""
    if ids[-1] != 0 or not text:
        return -2
    above = (4 if "pears" in text else 0) + 0.5 * min(1, 1 - (len(ids) - 2) / 4)
    return -2 + above * (0.5 if "figs" in text else 1)


def test_the_real_trainer_takes_a_gdpo_step_on_two_ranks_and_logs_each_check(tmp_path):
    needs("trl")
    with local_server(reward=SUMMED, log=tmp_path / "run", command=COMMAND) as client:
        first, second = run_ranks("trl_train.py", tmp_path, client.url)
    train, evaluation = (ours + theirs for ours, theirs in zip(first["calls"], second["calls"], strict=True))
    assert {row["ids"][-1] == 0 for row in train} == {True, False}
    for rows in (train, evaluation):
        assert [row["reward"] for row in rows] == pytest.approx(
            [summed(row["text"], row["ids"]) for row in rows]
        )

    step = first["log"][0]
    assert first["weights"] == second["weights"] == [2, 0.5]
    assert step["grad_norm"] > 0
    logged = 2 * step["rewards/pears/mean"] + 0.5 * step["rewards/short/mean"]
    assert logged == pytest.approx(fmean(row["reward"] for row in train)) == pytest.approx(step["reward"])
    assert step["rollgrade/unscored"] == 0
    # One request for each batch, in groups of the training's size and then of the evaluation's.
    kept = [json.loads(line) for line in (tmp_path / "run/results.jsonl").read_text().splitlines()]
    assert list(Counter(row["exampleId"] for row in kept).values()) == [4, 4, 4, 3, 3]
