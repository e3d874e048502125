"""Trains a small model with TRL's GRPOTrainer on a CPU, with rewards from a local `rollgrade serve`.

    pip install ./clients/python trl
    python examples/train_trl.py --steps 80 --out out/trl

Other flags go to the server, such as --judge-url and --judge-model. Without them it uses the offline judge.
Each step is appended to OUT/steps.jsonl, for plot_training.py, and each rollout to OUT/rewards.
"""

import argparse
import json
import time
from pathlib import Path
from typing import Any

from datasets import Dataset
from transformers import AutoModelForCausalLM, TrainerCallback
from trl import GRPOConfig, GRPOTrainer

from rollgrade import local_server
from rollgrade.trl import RewardFunction

# The built-in bands start at 75 words, more than a CPU has time to sample.
RUBRIC = {"length": {"bands": {"short": {"min": 12, "max": 35, "target": 24}}}}
GROUP_SIZE = 8
MAX_TOKENS = 48
TRAINED_LAYERS = 8

# Model-written, to tempt a list.
REQUESTS = ["List three {}.", "Give me three {}.", "List a few {}."]
TOPICS = [
    *("fruits", "board games", "ways to relax", "study tips", "garden tools", "picnic foods"),
    *("hobbies", "things to pack", "pets", "ways to save money", "sports", "breakfast ideas"),
    *("musical instruments", "house plants", "gift ideas", "desserts", "exercises", "chores"),
    *("cities to visit", "tips for sleep"),
]


class StepLog(TrainerCallback):
    """Writes each step as it ends, so that a run that is stopped can still be plotted."""

    def __init__(self, path: Path, minutes: float) -> None:
        self.path = path
        self.deadline = time.monotonic() + minutes * 60

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        control.should_training_stop |= time.monotonic() > self.deadline

    def on_log(self, args: Any, state: Any, control: Any, **event: Any) -> None:
        if state.is_world_process_zero and "reward" in event["logs"]:
            with self.path.open("a") as file:
                print(json.dumps({"step": state.global_step, **event["logs"]}), file=file)


def make_dataset() -> Dataset:
    system = {"role": "system", "content": "Be brief."}
    requests = [request.format(topic) for request in REQUESTS for topic in TOPICS]
    return Dataset.from_list(
        [{"prompt": [system, {"role": "user", "content": text}], "length": "short"} for text in requests]
    )


def load_model(name: str) -> Any:
    model = AutoModelForCausalLM.from_pretrained(name, dtype="float32")
    # Training only the top layers spares most of the backward pass.
    model.requires_grad_(False)
    model.model.layers[-TRAINED_LAYERS:].requires_grad_(True)
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--steps", type=int, default=80)
    parser.add_argument("--minutes", type=float, default=float("inf"), help="stop early after this long")
    parser.add_argument("--out", type=Path, default=Path("out/trl"))
    options, server_flags = parser.parse_known_args()
    out: Path = options.out
    if (out / "steps.jsonl").exists():
        parser.error(f"{out} already holds a run. Choose another --out.")
    out.mkdir(parents=True, exist_ok=True)
    (out / "rubric.json").write_text(json.dumps(RUBRIC))

    config = GRPOConfig(
        output_dir=str(out),
        max_steps=options.steps,
        num_generations=GROUP_SIZE,
        per_device_train_batch_size=GROUP_SIZE,
        max_completion_length=MAX_TOKENS,
        learning_rate=5e-5,
        lr_scheduler_type="constant",
        use_cpu=True,
        bf16=False,
        gradient_checkpointing=False,
        logging_steps=1,
        save_strategy="no",
        report_to="none",
        seed=0,
    )
    with local_server("--config", out / "rubric.json", "--log", out / "rewards", *server_flags) as client:
        GRPOTrainer(
            model=load_model(options.model),
            args=config,
            train_dataset=make_dataset(),
            reward_funcs=RewardFunction(client),
            callbacks=[StepLog(out / "steps.jsonl", options.minutes)],
        ).train()


if __name__ == "__main__":
    main()
