"""A real verifiers.v1 environment, with a scripted policy."""

import asyncio

import pytest

from support import LIST, PROSE, needs, recording, scripted_policy


@pytest.fixture
def run_episode(client, monkeypatch):
    vf = needs("verifiers.v1")
    monkeypatch.setenv("ROLLGRADE_URL", client.url)

    async def run(replies, attempts=None, **data):
        settings = {"taskset": {"id": "fruit_taskset"}, "agent": {"runtime": {"type": "subprocess"}}}
        config = needs("verifiers.v1.envs.best_of_n").BestOfNEnvConfig(**settings, n=attempts or len(replies))
        environment = needs("verifiers.v1.utils.loaders").load_environment(config)
        task = next(iter(environment.taskset))
        with scripted_policy(*replies) as policy:
            endpoint = vf.EvalClientConfig(base_url=f"{policy.url}/v1", api_key_var="NO_KEY")
            async with environment.serving():
                task = type(task)(task.data.model_copy(update=data))
                return await environment.run_episode(task, vf.ModelContext("scripted", endpoint))

    return lambda *replies, **data: asyncio.run(run(replies, **data))


def test_an_episodes_attempts_are_one_group(run_episode):
    episode = run_episode((LIST, "stop"), (LIST, "length"), (PROSE, "stop"))
    assert episode.ok
    assert [trace.reward for trace in episode.traces] == pytest.approx([0.09, 0.009, 0.9])
    assert [trace.metrics["rollgrade_listMajority"] for trace in episode.traces] == [0.1, 0.1, 1]
    assert episode.traces[2].info["rollgrade"]["passes"]["adherence"]["status"] == "done"


def test_the_tasks_answer_is_the_reference(run_episode):
    episode = run_episode((PROSE, "stop"), answer="a contradiction")
    assert episode.traces[0].metrics["rollgrade_correctness"] == 0


def test_a_refusal_by_the_server_fails_the_episode(run_episode):
    episode = run_episode((PROSE, "stop"), system_prompt="<Response-Length>\nEpic\n</Response-Length>")
    assert not episode.ok
    assert "answered 400" in episode.errors[-1].message
    assert episode.traces[0].rewards == {}


@pytest.fixture
def sent(run_episode, monkeypatch):
    with recording() as (client, rollouts):
        monkeypatch.setenv("ROLLGRADE_URL", client.url)
        yield rollouts


def test_a_failed_attempt_is_reported_and_gets_no_reward(run_episode, sent):
    episode = run_episode((None, None), (PROSE, "stop"))
    assert sorted((trace.ok, "rollgrade" in trace.rewards) for trace in episode.traces) == [(0, 0), (1, 1)]
    endings = {("error" in rollout, rollout.get("completionTokens")) for rollout in sent}
    assert endings == {(True, None), (False, 7)}


def test_the_root_agents_reply_is_scored_though_a_subagent_spoke_last(run_episode, sent):
    run_episode((PROSE, "stop"), (LIST, "length"), attempts=1, delegates=True)
    # Before 0.4, a trace does not say which is the root's.
    has_root = "root_reply" in needs("verifiers.v1").Trace.model_fields
    expected = ("Name a fruit.", PROSE, None) if has_root else ("Help me.", LIST, "length")
    (rollout,) = sent
    said = rollout["prompt"][-1]["content"], rollout["completion"][-1]["content"], rollout.get("finishReason")
    assert (said, rollout["completionTokens"]) == (expected, 14)
