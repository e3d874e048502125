"""Calls the reward function as GRPOTrainer does. As a script, it is one of two gloo ranks."""

import json
import os
import sys
from pathlib import Path
from types import SimpleNamespace

from rollgrade import Client, RollgradeError
from rollgrade.trl import RewardFunction
from support import LIST, PROSE, UNJUDGED

EOS = 2
# Groups of four. The middle one has a list majority, which only the first of its halves shows.
BATCH = [LIST, PROSE, PROSE, UNJUDGED, LIST, LIST, LIST, PROSE, LIST, PROSE, PROSE, ""]


class StandInTrainer:
    def __init__(self, size, eval_size=None, training=True):
        self.num_generations = size
        self.num_generations_eval = eval_size or size
        self.model = SimpleNamespace(training=training)
        self.processing_class = SimpleNamespace(eos_token_id=EOS, pad_token_id=0)
        self.max_completion_length = 3
        self.metrics = {}

    def log_metric(self, name, value):
        self.metrics[name] = value

    def call(self, reward, completions, /, **columns):
        arguments = {"prompts": ["Name a fruit."] * len(completions), **columns}
        return reward(completions=completions, log_metric=self.log_metric, **arguments)


def failure_of(call):
    try:
        call()
    except RollgradeError as error:
        return str(error)


if __name__ == "__main__":
    import torch.distributed as distributed

    folder, rank = Path(sys.argv[1]), int(os.environ["RANK"])
    distributed.init_process_group("gloo", (folder / "store").as_uri(), rank=rank, world_size=2)
    reward, trainer = RewardFunction(Client(sys.argv[2], retry_for=0)), StandInTrainer(4)
    own = BATCH[6 * rank : 6 * rank + 6]
    outcome = {
        "refused": failure_of(lambda: trainer.call(reward, own, expect=[["answer", "maybe"][rank]] * 6)),
        "unreadable": failure_of(lambda: trainer.call(reward, own, info=[["{}", "oops"][rank]] * 6)),
        "uneven": trainer.call(reward, [BATCH[:7], BATCH[7:]][rank]),
        "rewards": trainer.call(reward, own),
        "metrics": trainer.metrics,
    }
    (folder / f"{rank}.json").write_text(json.dumps(outcome))
    distributed.destroy_process_group()
