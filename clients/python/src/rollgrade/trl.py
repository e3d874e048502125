"""Reward functions for TRL's GRPOTrainer and AsyncGRPOTrainer."""

import re
import sys
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from types import SimpleNamespace
from typing import Any

from rollgrade._adapter import awaits_tools, rollout_of
from rollgrade._convert import Columns
from rollgrade._ranks import on_all_rows
from rollgrade._template import TemplateReader
from rollgrade.client import Client
from rollgrade.errors import RollgradeWarning
from rollgrade.wire import Rollout

__all__ = ["RewardFunction"]

_Scored = tuple[float | None, dict[str, float]]
_PASS_THE_TRAINERS_OWN = "Give RewardFunction the trainer's own args= and processing_class=."


class RewardFunction:
    """`GRPOTrainer(reward_funcs=RewardFunction(client), ...)`. A completion with no reward gets None.

    Where TRL would count None as 0, it gets its scored siblings' mean instead.

    Args:
        client: Default: `Client()`.
        columns: Which dataset column fills a field of `info`, such as {"reference": "answer"}; None leaves
            a field out. Unasked, columns are read as those of a file are.
        args: The trainer's config, for a trainer that does not show itself, such as AsyncGRPOTrainer.
        processing_class: That trainer's tokenizer.
        num_generations: The group size, for a caller that has no config either.
        name: What TRL calls this reward in its logs, and the prefix of the metrics.
    """

    def __init__(
        self,
        client: Client | None = None,
        *,
        columns: Columns | None = None,
        args: Any = None,
        processing_class: Any = None,
        num_generations: int | None = None,
        name: str = "rollgrade",
    ) -> None:
        if num_generations is not None and num_generations < 1:
            raise ValueError(f"num_generations must be 1 or more, not {num_generations}")
        if (args is None) != (processing_class is None):
            raise ValueError(f"It takes both to notice a cut-off completion. {_PASS_THE_TRAINERS_OWN}")
        self.client = client or Client()
        self.columns = columns
        self.num_generations = num_generations or getattr(args, "num_generations", None)
        self.__name__ = name
        self._stand_in = SimpleNamespace(
            processing_class=processing_class,
            max_completion_length=getattr(args, "max_completion_length", None),
            chat_template_kwargs=getattr(args, "chat_template_kwargs", None),
        )

    def __call__(self, *batch: Any, **arguments: Any) -> list[float | None]:
        return [reward for reward, _ in self._score(1, *batch, **arguments)]

    def per_check(self) -> list[Callable[..., list[float | None]]]:
        """A function for each weighted check. They share one request, and sum to the reward."""
        weights = self.client.weights()
        if not weights:
            return [self]
        shared = _SharedRequest(self, weights)
        return [_CheckFunction(shared, name) for name in weights]

    def _score(
        self,
        own_functions: int,
        /,
        prompts: Sequence[Any],
        completions: Sequence[Any],
        completion_ids: Sequence[Sequence[int]] | None = None,
        trainer_state: Any = None,
        log_metric: Callable[[str, float], None] | None = None,
        **dataset: Any,
    ) -> list[_Scored]:
        trainer = _trainer_of(log_metric) or self._stand_in

        def own_rollouts() -> list[Rollout]:
            cells = {name: values for name, values in dataset.items() if isinstance(values, list | tuple)}
            template = TemplateReader(trainer)
            rollouts = []
            for at, (prompt, given) in enumerate(zip(prompts, completions, strict=True)):
                ids = completion_ids[at] if completion_ids else None
                completion, prefix = template.read(prompt, given, ids)
                rollouts.append(
                    rollout_of(
                        0,
                        prompt,
                        completion,
                        {name: values[at] for name, values in cells.items()},
                        self.columns,
                        prefix=prefix,
                        cut_off=_filled_limit(trainer, template, ids)
                        or _was_rolled_back(trainer, completion),
                        tokens=None if ids is None else len(ids),
                        step=getattr(trainer_state, "global_step", None),
                    )
                )
            return rollouts

        def score(rollouts: list[Rollout]) -> tuple[list[_Scored], dict[str, float]]:
            size = self._group_size(trainer, rollouts)
            if completion_ids and getattr(trainer, "processing_class", None) is None:
                unknown = "Cut-off completions and reasoning that the template opens cannot be noticed."
                warnings.warn(f"{unknown} {_PASS_THE_TRAINERS_OWN}", RollgradeWarning, stacklevel=2)
            # By position, as TRL does: one prompt may be in a batch twice, as two groups.
            for position, rollout in enumerate(rollouts):
                rollout["exampleId"] = position // size
            output = self.client.score(rollouts, require_numbers=_counts_none_as_zero(trainer, own_functions))
            parts = [result.get("parts", {}) for result in output["results"]]
            return list(zip(output["rewards"], parts, strict=True)), output.get("metrics", {})

        (scored, metrics), own = on_all_rows(own_rollouts, score)
        if log_metric is not None:
            # The whole batch's figures, so every rank logs the same names, as TRL's gather needs.
            for name, value in metrics.items():
                log_metric(f"{self.__name__}/{name}", value)
        return scored[own]

    def _group_size(self, trainer: Any, rollouts: list[Rollout]) -> int:
        size: int | None = getattr(trainer, "num_generations", None)
        if size is not None and not trainer.model.training:
            size = getattr(trainer, "num_generations_eval", size)
        if size is None:
            size = self.num_generations
            if size is None:
                raise ValueError(
                    f"This trainer does not tell its group size. {_PASS_THE_TRAINERS_OWN} "
                    "Pass num_generations if you have neither."
                )
            if any(row["prompt"] != rollouts[at - at % size]["prompt"] for at, row in enumerate(rollouts)):
                raise ValueError(f"A group of {size} holds different prompts. Check num_generations.")
        if len(rollouts) % size:
            raise ValueError(f"{len(rollouts)} completions are not whole groups of num_generations={size}.")
        return size


class _SharedRequest:
    """TRL gives every function the same list of completions, in turn or from several threads."""

    def __init__(self, reward: RewardFunction, weights: dict[str, float]) -> None:
        self.reward, self.weights = reward, weights
        self._open: dict[int, tuple[object, set[str], Future[list[_Scored]]]] = {}

    def scored_for(self, name: str, arguments: dict[str, Any]) -> list[_Scored]:
        key = id(arguments["completions"])
        # A function that asks again is in a new batch: the trainer was not given all of them.
        for old, (_, served, _) in list(self._open.items()):
            if name in served:
                self._open.pop(old, None)
        # The list is kept, so that no other gets its id.
        new: tuple[object, set[str], Future[list[_Scored]]] = (arguments["completions"], set(), Future())
        _, served, request = self._open.setdefault(key, new)
        served.add(name)
        if len(served) == len(self.weights):
            self._open.pop(key, None)
        if request is new[2]:
            try:
                request.set_result(self.reward._score(len(self.weights), **arguments))
            except BaseException as error:
                request.set_exception(error)
        return request.result()


class _CheckFunction:
    def __init__(self, shared: _SharedRequest, check: str) -> None:
        self._shared, self._check = shared, check
        self.__name__ = check

    def __call__(self, **arguments: Any) -> list[float | None]:
        scored = self._shared.scored_for(self._check, arguments)
        weight = self._give_weight_to(_trainer_of(arguments.get("log_metric")))
        shares = [self._share_of(*each) for each in scored]
        return [None if share is None else share / weight for share in shares]

    def _share_of(self, reward: float | None, parts: dict[str, float]) -> float | None:
        if reward is None or parts:
            return parts.get(self._check)
        # The reward is no check's own, as where only factors apply. TRL must still get all of it.
        return reward / len(self._shared.weights)

    def _give_weight_to(self, trainer: Any) -> float:
        """GDPO normalises each function, which would cancel a weight inside it. TRL's own come after that."""
        is_gdpo = getattr(trainer, "multi_objective_aggregation", None) == "normalize_then_sum"
        if not is_gdpo or trainer.args.reward_weights is not None or self not in trainer.reward_funcs:
            return 1
        weight = abs(self._shared.weights[self._check]) or 1
        trainer.reward_weights[trainer.reward_funcs.index(self)] = weight
        return weight


def _trainer_of(log_metric: object) -> Any:
    # TRL passes neither the group size nor the end tokens, but log_metric is its trainer's own method.
    return getattr(log_metric, "__self__", None)


def _counts_none_as_zero(trainer: Any, own_functions: int) -> bool:
    """TRL masks a completion only if every reward function gave None, and only from 1.6 on."""
    release = re.match(r"(\d+)\.(\d+)", getattr(sys.modules.get("trl"), "__version__", ""))
    is_old = release is not None and (int(release[1]), int(release[2])) < (1, 6)
    # A trainer that is not seen may have other functions.
    is_unseen = isinstance(trainer, SimpleNamespace) and trainer.processing_class is not None
    return is_old or is_unseen or len(getattr(trainer, "reward_funcs", ())) > own_functions


def _filled_limit(trainer: Any, template: TemplateReader, ids: Sequence[int] | None) -> bool:
    """Only at the limit is it sure: a stop string, too, ends a completion with no end token."""
    limit = getattr(trainer, "max_completion_length", None)
    return bool(ids and limit and len(ids) >= limit and not template.is_end(ids[-1]))


def _was_rolled_back(trainer: Any, completion: Any) -> bool:
    """TRL drops a tool's result that does not fit, and ends the episode. If it just fits, no reply does."""
    if not getattr(trainer, "tools", None) or isinstance(completion, str) or not completion:
        return False
    rounds = sum(message.get("role") == "assistant" for message in completion) - 1
    had_rounds_left = rounds < getattr(trainer, "max_tool_calling_iterations", sys.maxsize)
    return completion[-1].get("role") == "tool" or (awaits_tools(completion) and had_rounds_left)
