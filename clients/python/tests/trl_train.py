"""One of two gloo ranks of a real GRPOTrainer, on a tiny random model whose tokens are whole lines."""

import json
import os
import sys
from pathlib import Path

import torch.distributed as distributed
from datasets import Dataset
from tokenizers import Tokenizer, decoders, models
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast, set_seed
from trl import GRPOConfig, GRPOTrainer

from rollgrade import Client
from rollgrade.trl import RewardFunction

folder, rank = Path(sys.argv[1]), int(os.environ["RANK"])
distributed.init_process_group("gloo", (folder / "store").as_uri(), rank=rank, world_size=2)
calls = []


class Recorded(GRPOTrainer):
    def _calculate_rewards(self, inputs, prompts, completions, completion_ids):
        # Of all ranks, and by function.
        parts = super()._calculate_rewards(inputs, prompts, completions, completion_ids)
        rewards = (parts * self.reward_weights).nansum(dim=1).chunk(2)[rank].tolist()
        rows = zip(completions, completion_ids, rewards, strict=True)
        calls.append([{"text": text, "ids": ids, "reward": reward} for text, ids, reward in rows])
        return parts


lines = ["<end>", "Fruit?", *(f"- {fruit}\n" for fruit in ("apples", "pears", "plums", "figs", "limes"))]
words = Tokenizer(models.WordLevel({line: number for number, line in enumerate(lines)}, "Fruit?"))
words.decoder = decoders.Fuse()
tokenizer = PreTrainedTokenizerFast(tokenizer_object=words, eos_token="<end>", pad_token="<end>")
set_seed(0)
shape = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
dataset = Dataset.from_dict({"prompt": ["Fruit?"] * 3})
trainer = Recorded(
    model=LlamaForCausalLM(LlamaConfig(vocab_size=len(lines), eos_token_id=0, **shape)),
    processing_class=tokenizer,
    reward_funcs=RewardFunction(Client(sys.argv[2], retry_for=0)).per_check(),
    train_dataset=dataset,
    eval_dataset=dataset.select([0, 1]),
    args=GRPOConfig(
        output_dir=str(folder / "out"),
        max_steps=1,
        multi_objective_aggregation="normalize_then_sum",
        num_generations=4,
        per_device_train_batch_size=6,
        num_generations_eval=3,
        per_device_eval_batch_size=3,
        max_completion_length=6,
        use_cpu=True,
        bf16=False,
        ddp_backend="gloo",
        logging_steps=1,
        save_strategy="no",
        report_to="none",
    ),
)
trainer.train()
trainer.evaluate()
outcome = {"calls": calls, "log": trainer.state.log_history, "weights": trainer.reward_weights.tolist()}
(folder / f"{rank}.json").write_text(json.dumps(outcome))
distributed.destroy_process_group()
