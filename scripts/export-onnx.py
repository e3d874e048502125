"""Exports a small causal language model from the Hub to a folder that transformers.js loads.

    python scripts/export-onnx.py HuggingFaceTB/SmolLM2-135M-Instruct .cache/onnx/smollm2-135m

The graph has a key-value cache, with the input and output names that transformers.js expects.
Needs torch, transformers and onnx.
"""

import sys
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache


class WithFlatCache(torch.nn.Module):
    """Takes and returns the cache as plain tensors: a key and a value for each layer."""

    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(
        self, ids: torch.Tensor, attention: torch.Tensor, positions: torch.Tensor, *past: torch.Tensor
    ) -> tuple[torch.Tensor, ...]:
        cache = DynamicCache()
        for layer in range(len(past) // 2):
            cache.update(past[2 * layer], past[2 * layer + 1], layer)
        # The library's own mask builder branches on shapes, which a trace would freeze.
        columns = torch.arange(attention.shape[1])
        visible = (columns[None, :] <= columns[past[0].shape[2] :, None]) & (attention[:, None, None, :] > 0)
        mask = torch.where(visible, 0.0, -1e9)
        output = self.model(input_ids=ids, attention_mask=mask, position_ids=positions, past_key_values=cache)
        return (output.logits, *(tensor for layer in cache.layers for tensor in (layer.keys, layer.values)))


def export(repo: str, folder: Path) -> None:
    model = AutoModelForCausalLM.from_pretrained(repo, dtype=torch.float32, attn_implementation="eager")
    config = model.config
    for settings in (config, model.generation_config, AutoTokenizer.from_pretrained(repo)):
        settings.save_pretrained(folder)

    slots = [f"{layer}.{part}" for layer in range(config.num_hidden_layers) for part in ("key", "value")]
    inputs = ["input_ids", "attention_mask", "position_ids"]
    past = [f"past_key_values.{slot}" for slot in slots]
    present = [f"present.{slot}" for slot in slots]
    ids = torch.ones(2, 3, dtype=torch.long)
    cached = torch.zeros(2, config.num_key_value_heads, 4, config.hidden_size // config.num_attention_heads)
    (folder / "onnx").mkdir(exist_ok=True)
    torch.onnx.export(
        WithFlatCache(model).eval(),
        (ids, torch.ones(2, 7, dtype=torch.long), ids.clone(), *(cached.clone() for _ in slots)),
        str(folder / "onnx" / "model.onnx"),
        input_names=inputs + past,
        output_names=["logits", *present],
        dynamic_axes={
            **{name: {0: "batch", 1: f"{name}_length"} for name in [*inputs, "logits"]},
            **{name: {0: "batch", 2: "past_length"} for name in past},
            **{name: {0: "batch", 2: "total_length"} for name in present},
        },
        dynamo=False,
    )


if __name__ == "__main__":
    export(sys.argv[1], Path(sys.argv[2]))
