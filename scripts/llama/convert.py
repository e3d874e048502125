"""Downloads a SmolLM2 or GPT-2 model from the Hub and writes it as a 16-bit GGUF file.

llama.cpp's own converter needs torch; these two architectures need only numpy.
Usage: python convert.py REPO OUT.gguf
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  Teaches numpy the bfloat16 that SmolLM2 is stored in.
import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors import safe_open

Json = dict[str, Any]
Weights = Iterator[tuple[str, NDArray[np.float32]]]
FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")


def read_weights(path: Path) -> Weights:
    with safe_open(path, framework="numpy") as file:
        for name in file.keys():  # noqa: SIM118  Not a dict.
            yield name, file.get_tensor(name).astype(np.float32)


def add_llama(writer: gguf.GGUFWriter, config: Json, weights: Weights) -> Weights:
    head_size = config["hidden_size"] // config["num_attention_heads"]
    writer.add_tokenizer_pre("smollm")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_dimension_count(head_size)
    writer.add_rope_freq_base(config["rope_theta"])
    for name, weight in weights:
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # The Hub's layout rotates a head's first half against its second; llama.cpp rotates neighbours.
            halves = weight.reshape(-1, 2, head_size // 2, weight.shape[1])
            yield name, halves.swapaxes(1, 2).reshape(weight.shape)
        else:
            yield name, weight


def add_gpt2(writer: gguf.GGUFWriter, config: Json, weights: Weights) -> Weights:
    writer.add_tokenizer_pre("gpt-2")
    writer.add_context_length(config["n_positions"])
    writer.add_embedding_length(config["n_embd"])
    writer.add_feed_forward_length(4 * config["n_embd"])
    writer.add_head_count(config["n_head"])
    writer.add_layer_norm_eps(config["layer_norm_epsilon"])
    for name, weight in weights:
        is_causal_mask = name.endswith((".attn.bias", ".attn.masked_bias"))
        if not is_causal_mask:
            # GPT-2's layers store their matrices transposed.
            yield name, weight.T if name.startswith("h.") else weight


def add_tokenizer(writer: gguf.GGUFWriter, config: Json, tokenizer: Json, settings: Json) -> None:
    added = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    ids = tokenizer["model"]["vocab"] | added
    tokens = sorted(ids, key=ids.get)
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.CONTROL if token in added else kinds.NORMAL for token in tokens])
    merges = tokenizer["model"]["merges"]
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    if "chat_template" in settings:
        writer.add_chat_template(settings["chat_template"])


ARCHITECTURES = {
    "llama": (gguf.MODEL_ARCH.LLAMA, add_llama, "num_hidden_layers"),
    "gpt2": (gguf.MODEL_ARCH.GPT2, add_gpt2, "n_layer"),
}


def convert(repo: str, out: Path) -> None:
    with tempfile.TemporaryDirectory(dir=out.parent) as folder:
        *documents, weights = (Path(hf_hub_download(repo, name, local_dir=folder)) for name in FILES)
        config, tokenizer, settings = (json.loads(path.read_bytes()) for path in documents)
        architecture, add_model, layers_key = ARCHITECTURES[config["model_type"]]
        writer = gguf.GGUFWriter(out, config["model_type"])
        writer.add_name(repo)
        writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
        writer.add_block_count(config[layers_key])
        add_tokenizer(writer, config, tokenizer, settings)
        names = gguf.get_tensor_name_map(architecture, config[layers_key])
        for name, weight in add_model(writer, config, read_weights(weights)):
            gguf_name = names.get_name(name, try_suffixes=(".weight", ".bias"))
            if gguf_name is None:
                raise ValueError(f"{repo} has a tensor that llama.cpp does not know: {name}")
            needs_f32 = weight.ndim == 1 or gguf_name == "position_embd.weight"
            writer.add_tensor(
                gguf_name, np.ascontiguousarray(weight, np.float32 if needs_f32 else np.float16)
            )
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    convert(sys.argv[1], Path(sys.argv[2]))
