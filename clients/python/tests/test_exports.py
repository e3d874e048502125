"""What `rollgrade export` writes, through the real trainers and chat templates of TRL."""

import functools
import json
import math
import subprocess
from pathlib import Path

import pytest

from support import COMMAND, needs

WORDS = ["<end>", "<unknown>", "user", "assistant", "Name", "a", "fruit", "pear", "stone", "ripe"]
TEMPLATE = (
    "{% for turn in messages %}{{ turn.role }} {{ turn.content }} <end> {% endfor %}"
    "{% if add_generation_prompt %}assistant {% endif %}"
)


def rollgrade(*arguments):
    subprocess.run([*COMMAND, *map(str, arguments)], check=True)


@pytest.fixture(scope="module", params=["text", "messages"])
def results(request, tmp_path_factory):
    needs("trl")
    folder = tmp_path_factory.mktemp(request.param)
    prompt = "Name a fruit " if request.param == "text" else [{"role": "user", "content": "Name a fruit"}]
    answers = ["a ripe pear", "a stone"]
    rows = [{"exampleId": n, "prompt": prompt, "completion": text} for n in range(2) for text in answers]
    check = {"name": "pear", "type": "regex", "pattern": "pear", "want": "present"}
    (folder / "rollouts.json").write_text(json.dumps(rows))
    (folder / "reward.json").write_text(json.dumps({"preset": "none", "checks": [check]}))
    scored = folder / "results.jsonl"
    rollgrade("score", folder / "rollouts.json", "--config", folder / "reward.json", "--out", scored)
    return scored


@pytest.mark.parametrize(("layout", "limit"), [("dpo", "--min-margin"), ("sft", "--min-reward")])
def test_a_trainer_takes_a_step(results, layout, limit, tmp_path):
    trl, transformers, tokenizers = needs("trl"), needs("transformers"), needs("tokenizers")
    file = tmp_path / "train.jsonl"
    rollgrade("export", results, "--format", layout, limit, 0.5, "--out", file)
    dataset = needs("datasets").Dataset.from_json(str(file), cache_dir=str(tmp_path / "cache"))
    assert len(dataset) == 2

    vocabulary = {word: number for number, word in enumerate(WORDS)}
    words = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, "<unknown>"))
    words.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=words, eos_token="<end>", pad_token="<end>", chat_template=TEMPLATE
    )
    transformers.set_seed(0)
    shape = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.LlamaConfig(vocab_size=len(WORDS), eos_token_id=0, **shape)
    # DPO loads its reference model from where the policy came.
    transformers.LlamaForCausalLM(config).save_pretrained(tmp_path / "model")
    name = layout.upper()
    trainer = getattr(trl, f"{name}Trainer")(
        model=str(tmp_path / "model"),
        processing_class=tokenizer,
        train_dataset=dataset,
        args=getattr(trl, f"{name}Config")(
            output_dir=str(tmp_path / "out"),
            max_steps=1,
            per_device_train_batch_size=2,
            learning_rate=1e-2,
            use_cpu=True,
            bf16=False,
            save_strategy="no",
            report_to="none",
        ),
    )

    def preference():
        """How much likelier the model finds the rewarded answer's word than the other's."""
        logits = trainer.model(**tokenizer("Name a fruit a", return_tensors="pt")).logits[0, -1]
        return (logits[vocabulary["ripe"]] - logits[vocabulary["stone"]]).item()

    before = preference()
    outcome = trainer.train()
    assert outcome.global_step == 1
    assert math.isfinite(outcome.training_loss)
    assert preference() > before


# Scripted rollouts. Each is named by its id, and paired with an answer that earns nothing.
ASK = [{"role": "user", "content": "Name a fruit"}]
SCHEMA = {"type": "object", "properties": {"kind": {"type": "string", "description": "Which"}}}
TOOL = {"type": "function", "function": {"name": "pick", "description": "Picks one", "parameters": SCHEMA}}
USE = {"type": "tool_use", "id": "call00001", "name": "pick", "input": {"kind": "ripe", "count": 2}}
RESULT = {"type": "tool_result", "tool_use_id": "call00001", "content": "picked"}
CALL = '<tool_call>\n{"name": "pick", "arguments": {"kind": "ripe", "count": 2}}\n</tool_call>'
HARMONY = (
    "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>A pear.<|return|>"
)
ROLLOUTS = {
    "calls": {
        "tools": [{"name": "pick", "description": "Picks one", "input_schema": SCHEMA}],
        "completion": [
            {"role": "assistant", "content": [USE]},
            {"role": "user", "content": [RESULT]},
            {"role": "assistant", "content": "A pear."},
        ],
    },
    "flat": {
        "tools": json.dumps([TOOL]),
        "completion": f"{CALL}\nuser\n<tool_response>\npicked\n</tool_response>\nassistant\nA pear.",
    },
    "field": {"completion": [{"role": "assistant", "content": "A pear.", "reasoning": "Hm."}]},
    "opened": {"responsePrefix": "<think>\n", "completion": "Hm.\n</think>\n\nA pear.<|im_end|>"},
    "off": {"responsePrefix": "<think>\n\n</think>\n\n", "completion": "A pear."},
    "prefilled": {"responsePrefix": "I choose", "completion": " a pear."},
    "continued": {"prompt": [*ASK, {"role": "assistant", "content": "I choose"}], "completion": " a pear."},
    "harmony": {"completion": HARMONY},
}
THOUGHT = "Hm.\n</think>\n\nA pear.<|im_end|>\n"
EPISODE = (
    f"{CALL}<|im_end|>\n<|im_start|>user\n<tool_response>\npicked\n</tool_response><|im_end|>\n"
    "<|im_start|>assistant\nA pear.<|im_end|>\n"
)


def exporter(folder, rollouts):
    """Scores the rollouts, and gives the function that exports them and loads that as a trainer does."""
    rows = [{"exampleId": name, "prompt": ASK, **rollout} for name, rollout in rollouts.items()]
    rows += [{**row, "completion": "A stone."} for row in rows]
    check = {"name": "pear", "type": "regex", "pattern": "pear", "want": "present"}
    (folder / "rollouts.json").write_text(json.dumps(rows))
    (folder / "reward.json").write_text(json.dumps({"preset": "none", "checks": [check]}))
    scored = folder / "results.jsonl"
    rollgrade("score", folder / "rollouts.json", "--config", folder / "reward.json", "--out", scored)

    @functools.cache
    def export(layout, *flags):
        file = folder / f"{layout}{''.join(flags)}.jsonl"
        rollgrade("export", scored, "--format", layout, "--columns", "exampleId", "--out", file, *flags)
        dataset = needs("datasets").Dataset.from_json(str(file), cache_dir=str(folder / "cache"))
        return {row["exampleId"]: row for row in dataset}

    return export


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    needs("trl")
    return exporter(tmp_path_factory.mktemp("templates"), ROLLOUTS)


def templates():
    return Path(needs("trl").__file__).parent / "chat_templates"


def render(template, row, answer=()):
    """As TRL's trainers render a row: its prompt alone, or with an answer."""
    from transformers.utils.chat_template_utils import render_jinja_template

    texts, _ = render_jinja_template(
        [[*row["prompt"], *answer]],
        tools=row.get("tools") or None,
        chat_template=(templates() / f"{template}.jinja").read_text(),
        add_generation_prompt=not answer,
        **{"bos_token": "<s>", "eos_token": "</s>", **row.get("chat_template_kwargs", {})},
    )
    return texts[0]


def learnt(template, row, answer):
    """What follows the prompt, which is all that the loss covers."""
    prompt, whole = render(template, row), render(template, row, answer)
    assert whole.startswith(prompt)
    return whole.removeprefix(prompt)


@pytest.mark.parametrize(("layout", "column"), [("dpo", "chosen"), ("sft", "completion")])
@pytest.mark.parametrize(
    ("rollout", "template", "sampled"),
    [
        ("calls", "qwen2_5", EPISODE),
        ("flat", "qwen2_5", EPISODE),
        ("field", "qwen3", f"<think>\n{THOUGHT}"),
        ("field", "qwen3_8", THOUGHT),
        ("field", "gptoss", HARMONY),
        ("harmony", "gptoss", HARMONY),
        ("opened", "qwen3_6", THOUGHT),
        ("off", "qwen3", "A pear.<|im_end|>\n"),
        ("off", "qwen3_6", "A pear.<|im_end|>\n"),
        ("prefilled", "qwen2_5", "I choose a pear.<|im_end|>\n"),
        ("continued", "qwen2_5", "I choose a pear.<|im_end|>\n"),
    ],
)
def test_a_template_renders_what_was_sampled(export, layout, column, rollout, template, sampled):
    row = export(layout)[rollout]
    assert learnt(template, row, row[column]) == sampled


@pytest.mark.parametrize(
    ("place", "rollout", "template", "sampled"),
    [("field", "opened", "qwen3_8", THOUGHT), ("content", "field", "qwen2_5", f"<think>\n{THOUGHT}")],
)
def test_reasoning_moves_to_where_a_template_reads_it(export, place, rollout, template, sampled):
    row = export("sft", "--reasoning-in", place)[rollout]
    assert learnt(template, row, row["completion"]) == sampled


def test_every_template_that_takes_tools_renders_the_calls_as_it_renders_its_own(export):
    from jinja2 import TemplateError

    row = export("dpo")["calls"]
    call = {"id": "call00001", "type": "function", "function": {"name": "pick", "arguments": USE["input"]}}
    own = [
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "content": "picked", "tool_call_id": "call00001"},
        {"role": "assistant", "content": "A pear."},
    ]
    compared = set()
    for path in templates().glob("*.jinja"):
        if path.stem.endswith("_training") or "tool_calls" not in path.read_text():
            continue
        try:
            wanted = render(path.stem, {"prompt": ASK, "tools": [TOOL]}, own)
        except (TemplateError, TypeError):
            continue  # It takes no call in the usual form.
        assert render(path.stem, row, row["chosen"]) == wanted, path.stem
        compared.add(path.stem)
    assert {"qwen2_5", "qwen3_6", "glm4moe", "gptoss", "llama3_1", "mistral_nemo"} <= compared


def test_images_reach_the_template_where_they_stood(tmp_path):
    trl, text = needs("trl"), {"type": "text", "text": "12"}
    source = {"type": "base64", "media_type": "image/png", "data": "AAAA"}
    parts = [text, {"type": "image_url", "image_url": {"url": "a.png"}}, {"type": "image", "source": source}]
    rollouts = {
        "parts": {"prompt": [{"role": "user", "content": parts}], "completion": "A pear."},
        "column": {"prompt": "12", "image": "b.png", "completion": "A pear."},
        "none": {"prompt": "12", "completion": "A pear."},
    }
    image = "<|vision_start|><|image_pad|><|vision_end|>"
    wanted = {
        "parts": (["a.png", "data:image/png;base64,AAAA"], f"12{image}{image}"),
        "column": (["b.png"], f"{image}12"),
        "none": ([], "12"),
    }
    rows = exporter(tmp_path, rollouts)("sft")
    for name, (images, asked) in wanted.items():
        row = rows[name]
        shown = {"prompt": trl.data_utils.prepare_multimodal_messages(row["prompt"], images=row["images"])}
        assert row["images"] == images
        assert f"<|im_start|>user\n{asked}<|im_end|>" in render("qwen3_vl", shown)
        assert learnt("qwen3_vl", shown, row["completion"]) == "A pear.<|im_end|>\n"
