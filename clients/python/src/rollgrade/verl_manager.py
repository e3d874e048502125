"""A reward manager for verl: `reward.reward_manager.module.path=pkg://rollgrade.verl_manager`."""

from types import SimpleNamespace
from typing import Any

from verl.experimental.reward_loop.reward_manager.base import RewardManagerBase

from rollgrade._template import PREFIX_LENGTH, TemplateReader
from rollgrade.verl import compute_score

__all__ = ["RewardManager"]


class RewardManager(RewardManagerBase):
    """Calls `compute_score` with `reward.custom_reward_function.reward_kwargs`, and all that verl knows."""

    def __init__(self, config: Any, tokenizer: Any, compute_score: Any = None, **_others: Any) -> None:
        super().__init__(config, tokenizer, compute_score)
        self._options = dict(config.reward.custom_reward_function.get("reward_kwargs") or {})
        self._template = TemplateReader(SimpleNamespace(processing_class=tokenizer))

    async def run_single(self, data: Any) -> dict[str, Any]:
        # As in verl's own managers, the last sequence of a trajectory is the one that is scored.
        item = data[-1:][0]
        tensors, row = item.batch, item.non_tensor_batch
        width = tensors["responses"].shape[-1]
        ids = tensors["responses"][: int(tensors["attention_mask"][-width:].sum())].tolist()
        prompt_ids = tensors["prompts"][tensors["attention_mask"][:-width] > 0].tolist()
        limit = self.config.actor_rollout_ref.rollout.response_length
        extra = {**(row.get("extra_info") or {}), **(row.get("tool_extra_fields") or {})}
        known = {
            "prompt": row.get("raw_prompt"),
            "prefix": self.tokenizer.decode(prompt_ids[-PREFIX_LENGTH:])[-PREFIX_LENGTH:],
            "cut_off": len(ids) >= limit and not self._template.is_end(ids[-1]),
            "tokens": len(ids),
            "step": row.get("global_steps", extra.get("global_steps")),
            "uid": row.get("uid"),
        }
        truth = (row.get("reward_model") or {}).get("ground_truth")
        text = self._template.text_of(ids)
        figures = await compute_score(row["data_source"], text, truth, extra, known=known, **self._options)
        return {"reward_score": figures["score"], "reward_extra_info": figures}
