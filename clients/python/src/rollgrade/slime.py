"""A reward function for slime: `--custom-rm-path rollgrade.slime.reward`. The server is at ROLLGRADE_URL."""

import contextlib
import json
from collections.abc import Mapping
from typing import Any

from rollgrade._adapter import rollout_of, score_as_numbers
from rollgrade._template import PREFIX_LENGTH
from rollgrade.client import Client
from rollgrade.wire import Rollout

__all__ = ["reward"]


async def reward(args: Any, samples: Any, **_others: Any) -> float | list[float]:
    """Takes one sample, as in training and evaluation, or a list, which is a group under `--group-rm`."""
    if not isinstance(samples, list):
        # Evaluation numbers no groups.
        size = args.n_samples_per_prompt if samples.group_index is not None else None
        [(number, _)] = await score_as_numbers(Client(), [_rollout(samples, size)], whole_group=False)
        return number
    rollouts = [_rollout(sample, None) for sample in samples]
    return [number for number, _ in await score_as_numbers(Client(), rollouts, whole_group=args.group_rm)]


def _rollout(sample: Any, group_size: int | None) -> Rollout:
    label, status = sample.label, sample.status.value
    with contextlib.suppress(TypeError, ValueError):
        label = parsed if isinstance(parsed := json.loads(label), dict) else label
    row = {**(sample.metadata or {}), **(label if isinstance(label, Mapping) else {"label": label})}
    broke = status == "aborted" or (status == "failed" and not sample.response)
    has_messages = isinstance(row.get("prompt"), list)
    return rollout_of(
        sample.index or 0 if sample.group_index is None else sample.group_index,
        row["prompt"] if has_messages else sample.prompt,
        sample.response,
        row,
        None,
        reference=label.get("target") if isinstance(label, Mapping) else label,
        prefix=sample.prompt[-PREFIX_LENGTH:] if isinstance(sample.prompt, str) else "",
        # A failed sample is one whose tool call or parsing failed, which may be the policy's doing.
        cut_off=status in ("truncated", "failed"),
        error=f"slime marked the sample as {status}." if broke else None,
        tokens=sample.response_length,
        group_id=f"slime/{sample.group_index}" if group_size else None,
        group_size=group_size,
    )
