"""A rubric for the environments of verifiers 0.1.8 to 0.3. For `verifiers.v1`, see verifiers_v1."""

import inspect
from collections.abc import Mapping, Sequence
from typing import Any

import verifiers as vf

from rollgrade._adapter import awaits_tools, rollout_metrics, rollout_of, score_as_numbers
from rollgrade._convert import Columns
from rollgrade.client import Client
from rollgrade.wire import Rollout

__all__ = ["Rubric"]

if not hasattr(vf, "Rubric"):
    raise ImportError("verifiers has had no Rubric since 0.4. Use rollgrade.verifiers_v1.")
if "prompt" in inspect.signature(vf.Rubric.score_rollout).parameters:
    raise ImportError("verifiers scores whole groups from 0.1.8 on. Upgrade it.")


class Rubric(vf.Rubric):
    """`vf.SingleTurnEnv(dataset=..., rubric=Rubric(client))`. Each state keeps its result as "rollgrade".

    Args:
        client: Default: `Client()`.
        columns: Which key of the dataset's `info` fills a field of ours, such as {"length": "size"}.
        weight: Beside reward functions that are added later.
    """

    def __init__(
        self, client: Client | None = None, *, columns: Columns | None = None, weight: float = 1.0
    ) -> None:
        super().__init__(funcs=[rollgrade_reward], weights=[weight])
        self.client = client or Client()
        self.columns = columns

    @property
    def has_group_rewards(self) -> bool:
        return True

    async def score_group(self, states: list[Any], *args: Any, **kwargs: Any) -> None:
        await self._ask_server(states, group_rules=True)
        await super().score_group(states, *args, **kwargs)
        _add_metrics(states)

    async def score_rollout(self, state: Any, *args: Any, **kwargs: Any) -> None:
        await self._ask_server([state], group_rules=False)
        await super().score_rollout(state, *args, **kwargs)
        _add_metrics([state])

    async def _ask_server(self, states: Sequence[Any], *, group_rules: bool) -> None:
        # Here and not in the reward function, where verifiers would turn an exception into reward 0.
        rollouts = [self._rollout(state, states[0].get("example_id") or 0) for state in states]
        if all("error" in rollout for rollout in rollouts):
            # No retry could give these a reward, so they keep verifiers' own 0 for what is not scored.
            scored = [(0.0, result) for result in (await self.client.ascore(rollouts))["results"]]
        else:
            scored = await score_as_numbers(self.client, rollouts, whole_group=group_rules)
        for state, (reward, result) in zip(states, scored, strict=True):
            state["rollgrade"] = {**result, "reward": reward}

    def _rollout(self, state: Mapping[str, Any], example_id: int) -> Rollout:
        info = state.get("info") or {}
        row = {name: state[name] for name in ("answer", "task") if isinstance(state.get(name), str)}
        return rollout_of(
            example_id,
            state["prompt"],
            state["completion"],
            {**row, **info, "info": info},
            self.columns,
            reference=state.get("answer"),
            cut_off=_was_cut_off(state),
            error=_outside_error(state),
            tokens=_tokens(state),
        )


def rollgrade_reward(state: Mapping[str, Any]) -> float:
    return float(state["rollgrade"]["reward"])


def _outside_error(state: Mapping[str, Any]) -> str | None:
    """Not a bad tool call or an empty reply: if those left the group, a policy could escape by them."""
    error = state.get("error")
    if error is None:
        never_began = state.get("prompt_too_long") and not state.get("trajectory")
        return "The prompt is too long for the policy." if never_began else None
    kinds = {kind.__name__ for kind in type(error).__mro__}
    said_nothing = "EmptyModelResponseError" in kinds and "no content" in str(error)
    return (
        None
        if said_nothing or "ToolError" in kinds
        else f"{type(error).__name__}: {error.__cause__ or error}"
    )


def _was_cut_off(state: Mapping[str, Any]) -> bool:
    if not state.get("trajectory"):
        return False
    if any(state.get(name) for name in ("error", "prompt_too_long", "timed_out")):
        return True
    if state.get("stop_condition") == "max_total_completion_tokens_reached" and awaits_tools(
        state["completion"]
    ):
        return True
    # The state's own flag is also set by an earlier turn, and only the last is scored.
    step = state["trajectory"][-1]
    choices = getattr(step.get("response"), "choices", ())  # Early releases keep only the raw reply.
    return bool(step.get("is_truncated")) or any(choice.finish_reason == "length" for choice in choices)


def _tokens(state: Mapping[str, Any]) -> int | None:
    usages = [getattr(step.get("response"), "usage", None) for step in state.get("trajectory") or ()]
    return sum(usage.completion_tokens for usage in usages if usage) if all(usages) else None


def _add_metrics(states: Sequence[Any]) -> None:
    for state in states:
        state["metrics"] = {**state["metrics"], **rollout_metrics(state["rollgrade"])}
