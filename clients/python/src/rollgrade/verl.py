"""A reward function for verl: `reward.custom_reward_function.path=pkg://rollgrade.verl`.

verl tells such a function little. rollgrade.verl_manager knows the prompt, the tokens and the cut-offs too.
"""

from collections.abc import Mapping
from typing import Any

from rollgrade._adapter import rollout_metrics, rollout_of, score_as_numbers
from rollgrade._convert import Columns, plain, turns
from rollgrade.client import Client

__all__ = ["compute_score"]


async def compute_score(
    data_source: str,
    solution_str: str,
    ground_truth: Any,
    extra_info: Mapping[str, Any] | None = None,
    *,
    url: str | None = None,
    prompt_key: str = "prompt",
    columns: Columns | None = None,
    timeout: float = 1500,
    retry_for: float = 300,
    known: Mapping[str, Any] | None = None,
    **_others: Any,
) -> dict[str, float]:
    """Scores one response. The arguments from `url` to `retry_for` come from verl's `reward_kwargs`.

    verl passes no prompt and no group, so `extra_info` must hold the prompt, and for the steps that need
    the group `groupId` and `groupSize`. `known` is what the reward manager adds.
    """
    row, facts = {**(extra_info or {})}, {**(known or {})}
    prompt = turns(facts.get("prompt")) or turns(row.get(prompt_key))
    if not prompt:
        raise ValueError(
            f"extra_info has no {prompt_key!r}, and verl passes no prompt itself. Copy each row's prompt "
            f"there, or name one of {sorted(row)} as reward_kwargs.prompt_key."
        )
    row.pop(prompt_key, None)
    group_id, group_size = plain(row.get("groupId")), plain(row.get("groupSize"))
    if group_size is not None:
        group_id = facts.get("uid") or group_id
    rollout = rollout_of(
        # Each source numbers its rows from 0.
        f"{data_source}/{row.get('index', 0)}",
        prompt,
        solution_str,
        {"data_source": data_source, **row, "ground_truth": ground_truth},
        columns,
        reference=ground_truth,
        prefix=facts.get("prefix"),
        cut_off=facts.get("cut_off", False),
        tokens=facts.get("tokens"),
        step=facts.get("step", row.get("global_steps")),
        group_id=None if group_id is None else f"{data_source}/{group_id}",
        group_size=group_size,
    )
    client = Client(url, timeout=timeout, retry_for=retry_for)
    [(reward, result)] = await score_as_numbers(client, [rollout], whole_group=False)
    return {"score": reward, **rollout_metrics(result)}
