"""Rewards for `verifiers.v1`, which has no rubrics: there, siblings meet in an environment's `finalize`."""

from collections.abc import Sequence
from typing import Any

from verifiers.v1.envs.best_of_n import BestOfNEnv

from rollgrade._adapter import awaits_tools, rollout_metrics, rollout_of, score_as_numbers
from rollgrade._convert import Columns, plain
from rollgrade.client import Client
from rollgrade.wire import Rollout

__all__ = ["GroupEnv", "score_traces"]

_OUT_OF_TOKENS = ("max_input_tokens", "max_output_tokens", "max_total_tokens", "compaction_failed")


class GroupEnv(BestOfNEnv):
    """Attempts each task `--env.n` times and scores the attempts as one group, at ROLLGRADE_URL."""

    async def finalize(self, task: Any, episode: Any) -> None:
        await score_traces(episode.traces)
        await super().finalize(task, episode)


async def score_traces(
    traces: Sequence[Any],
    client: Client | None = None,
    *,
    columns: Columns | None = None,
    weight: float = 1.0,
) -> None:
    """Scores one task's traces as a group, and records the reward "rollgrade" and its metrics on each.

    A trace that failed gets no reward. If the server gives none this raises, which fails the episode.
    """
    if not any(trace.ok for trace in traces):
        return
    rollouts = [_rollout(trace, traces[0].task.data.idx or 0, columns) for trace in traces]
    scored = await score_as_numbers(client or Client(), rollouts, whole_group=True)
    for trace, (reward, result) in zip(traces, scored, strict=True):
        if trace.ok:
            trace.record_reward("rollgrade", reward, weight)
            trace.record_metrics(rollout_metrics(result))
            trace.info["rollgrade"] = result


def _rollout(trace: Any, example_id: int, columns: Columns | None) -> Rollout:
    branch = _root_branch(trace)
    nodes, calls = (branch.nodes, branch.calls) if branch else ([], [])
    start = next((at for at, node in enumerate(nodes) if node.sampled), len(nodes))
    messages = plain([node.message for node in nodes])
    completion = _ending_in(getattr(trace, "root_reply", None), messages[start:])
    row = plain(trace.task.data, exact=True)
    # Not trace.is_truncated, which is also true of a whole answer that used the last allowed turn.
    ran_out = trace.stop_condition in _OUT_OF_TOKENS and awaits_tools(completion)
    return rollout_of(
        example_id,
        messages[:start] or row.get("prompt") or "",
        completion,
        row,
        columns,
        reference=row.get("answer"),
        cut_off=ran_out or any(call.finish_reason == "length" for call in calls[-1:]),
        error=None if trace.ok else (trace.errors and trace.errors[-1].message) or "The trace failed.",
        tokens=trace.usage.completion_tokens if trace.usage else None,
    )


def _root_branch(trace: Any) -> Any:
    """Subagents and compactions have branches too, and one of those may be the last."""
    branches, reply = trace.branches, getattr(trace, "root_reply", None)
    if reply is None or not branches:
        return branches[-1] if branches else None
    ending = [each for each in branches if _text_of(plain(each.nodes[-1].message)) == reply.strip()]
    # The root agent speaks first.
    rooted = [each for each in ending or branches if each.nodes[0] is trace.nodes[0]]
    return (rooted or ending or branches)[-1]


def _ending_in(reply: str | None, completion: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The harness may give a reply that no one message holds."""
    if reply is None or (completion and _text_of(completion[-1]) == reply.strip()):
        return completion
    if completion and completion[-1]["role"] == "assistant":
        return [*completion[:-1], {**completion[-1], "content": reply}]
    return [*completion, {"role": "assistant", "content": reply}]


def _text_of(message: dict[str, Any]) -> str | None:
    return (message.get("content") or "").strip() if message["role"] == "assistant" else None
