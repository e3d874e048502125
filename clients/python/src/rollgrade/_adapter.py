"""What all adapters share. Each says what its trainer knows; the server decides what that is worth."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

from rollgrade._convert import Columns, fields_of, plain, turns
from rollgrade.client import Client
from rollgrade.wire import Result, Rollout


def rollout_of(
    example_id: Any,
    prompt: Any,
    completion: Any,
    row: Mapping[str, Any],
    columns: Columns | None,
    *,
    reference: Any = None,
    prefix: str | None = None,
    cut_off: bool = False,
    error: str | None = None,
    tokens: int | None = None,
    step: int | None = None,
    group_id: Any = None,
    group_size: Any = None,
) -> Rollout:
    """`error` is a failure that the policy did not cause. What it did cause is `cut_off`."""
    # With no response, `error` alone marks the failure, and becomes the result's reason.
    broke_off = "error" if completion else None
    known = {
        "responsePrefix": prefix,
        "finishReason": broke_off if error else "length" if cut_off else None,
        "error": error,
        "completionTokens": tokens,
        "step": step,
        "groupId": group_id,
        "groupSize": group_size,
    }
    rollout = {
        "exampleId": example_id,
        "prompt": turns(prompt),
        "completion": turns(completion) or "",
        **fields_of(row, columns, reference),
        **{name: value for name, value in plain(known).items() if value is not None},
    }
    return cast(Rollout, rollout)


def awaits_tools(completion: Any) -> bool:
    """Its last message calls a tool, and has had no result."""
    messages = turns(completion)
    return bool(messages and not isinstance(messages, str) and messages[-1].get("tool_calls"))


async def score_as_numbers(
    client: Client, rollouts: Sequence[Rollout], *, whole_group: bool
) -> list[tuple[float, Result]]:
    """For the trainers that cannot take None."""
    has_group = whole_group or all("groupId" in rollout for rollout in rollouts)
    output = await client.ascore(rollouts, group_rules=has_group, require_numbers=True)
    return list(zip(cast(list[float], output["rewards"]), output["results"], strict=True))


def rollout_metrics(result: Result) -> dict[str, float]:
    """The same names for every rollout of a rubric."""
    return {
        "rollgrade_unscored": float(result["status"] == "unscored"),
        "rollgrade_unfinished": float("unfinished" in result),
        "rollgrade_incomplete": float(result.get("incomplete", False)),
        **{f"rollgrade_{name}": _figure(outcome) for name, outcome in result["passes"].items()},
    }


def _figure(outcome: Mapping[str, Any]) -> float:
    # A weighted pass's multiplier is always 1, so its score is logged.
    figure = outcome.get("score" if "weight" in outcome else "multiplier")
    return float(outcome["status"] == "skipped" if figure is None else figure)
