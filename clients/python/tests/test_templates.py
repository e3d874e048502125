"""Every chat template that TRL ships, rendered by its own Jinja, with and without thinking."""

import json
import re
import warnings
from collections import Counter
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from rollgrade import RollgradeWarning
from rollgrade.trl import RewardFunction
from support import PROSE, needs
from trl_call import StandInTrainer

REFUSAL = "I won't name one."
# If any of it is scored, the scripted judge fails.
THOUGHT = "Is there an outage?\n- pear\n- plum\n- fig"
ASKED = "Name a fruit."
DIRECT = build_opener(ProxyHandler({}))
TOKEN = re.compile(r"<[^<>\s{}\"'%]{1,40}>|\[/?[A-Zg_]{4,}\]|〈\|EOS\|〉")


class Case:
    """One template in one mode, in a real tokenizer for which every token of the template is special."""

    def __init__(self, path, thinks):
        tokenizers, transformers = needs("tokenizers"), needs("transformers")
        self.name = f"{path.stem}, {'thinking' if thinks else 'not thinking'}"
        self.thinks = thinks
        self.options = {"enable_thinking": thinks, "thinking": thinks}
        bytes_ = tokenizers.pre_tokenizers.ByteLevel
        vocabulary = {char: id_ for id_, char in enumerate(sorted(bytes_.alphabet()))}
        core = tokenizers.Tokenizer(tokenizers.models.BPE(vocabulary, []))
        core.pre_tokenizer, core.decoder = bytes_(add_prefix_space=False), tokenizers.decoders.ByteLevel()
        self.tokenizer = transformers.PreTrainedTokenizerFast(
            tokenizer_object=core, bos_token="<s>", eos_token="</s>", chat_template=path.read_text()
        )
        self.in_parts, self.rendered = False, {}
        self.in_parts = ASKED not in (self.render(self.messages()) or "")
        # All at once, while the compiled template is in the cache.
        self.good, self.refusal = self.written(PROSE), self.written(REFUSAL)
        self.with_system = self.render(self.messages("Answer in verse."))
        sample = self.render(self.messages()) + self.good
        self.tokenizer.add_tokens(sorted(set(TOKEN.findall(sample))), special_tokens=True)

    def messages(self, system=None, *later):
        turns = [{"role": "system", "content": system}] if system else []
        turns += [{"role": "user", "content": ASKED}, *later]
        if self.in_parts:
            return [{**turn, "content": [{"type": "text", "text": turn["content"]}]} for turn in turns]
        return turns

    def render(self, messages, invites=True):
        key = repr((messages, invites))
        if key not in self.rendered:
            self.rendered[key] = self.apply(messages, invites)
        return self.rendered[key]

    def apply(self, messages, invites):
        try:
            return self.tokenizer.apply_chat_template(
                messages, add_generation_prompt=invites, tokenize=False, tools=None, **self.options
            )
        except Exception:
            return None

    def written(self, answer):
        """What a model writes after the prompt: as the template shows a past turn, where that fits."""
        prompt = self.render(self.messages())
        is_open = prompt.rstrip().endswith("<think>")
        thinks = self.thinks or is_open
        thoughts = dict.fromkeys(("reasoning_content", "thinking", "reasoning"), THOUGHT) if thinks else {}
        whole = self.render(self.messages(None, {"role": "assistant", "content": answer, **thoughts}), False)
        if whole.startswith(prompt) and (THOUGHT in whole or not is_open):
            # One template invites another turn unasked.
            return whole[len(prompt) :].split("<|start_header_id|>")[0]
        # Many templates drop the reasoning of a past turn.
        return (f"{THOUGHT}\n</think>\n\n" if is_open else "") + whole[whole.rindex(answer) :]


@pytest.fixture(scope="module")
def cases():
    paths = sorted((Path(needs("trl").__file__).parent / "chat_templates").glob("*.jinja"))
    assert len(paths) > 100
    return [Case(path, thinks) for path in paths for thinks in (True, False)]


def post(client, path, body):
    request = Request(client.url + path, json.dumps(body).encode(), {"Content-Type": "application/json"})
    with DIRECT.open(request) as reply:
        return json.load(reply)


def through_trl(client, case, messages, texts):
    trainer = StandInTrainer(len(texts))
    trainer.processing_class, trainer.chat_template_kwargs = case.tokenizer, case.options
    trainer.max_completion_length = 1000
    ids = [case.tokenizer.encode(text.rstrip(), add_special_tokens=False) for text in texts]
    stripped = case.tokenizer.batch_decode(ids, skip_special_tokens=True)
    completions = [[{"role": "assistant", "content": text}] for text in stripped]
    prompts = [messages] * len(texts)
    return trainer.call(RewardFunction(client), completions, prompts=prompts, completion_ids=ids)


def through_slime(client, case, messages, texts):
    return [post(client, "/v1/slime", {"prompt": case.render(messages), "response": text}) for text in texts]


def through_openrlhf(client, case, messages, texts):
    prompt = case.render(messages)
    # GLM's end token is the next turn's opener, which its template does not show with this turn.
    end = "<|user|>" if prompt.startswith("[gMASK]") else ""
    body = {"query": [prompt + text + end for text in texts], "prompts": [prompt] * len(texts)}
    return post(client, "/v1/openrlhf", body)["rewards"]


@pytest.mark.parametrize("route", [through_trl, through_slime, through_openrlhf])
def test_a_good_answer_beats_a_refusal_with_no_option(client, cases, route):
    with warnings.catch_warnings():
        warnings.simplefilter("error", RollgradeWarning)
        warnings.filterwarnings("ignore", 'The pass "correctness"')
        rewards = {
            case.name: route(client, case, case.messages(), [case.good, case.refusal]) for case in cases
        }
    assert {name: pair for name, pair in rewards.items() if pair != pytest.approx([0.9, 0.1])} == {}


def test_a_system_prompt_is_found_or_its_loss_is_reported(client, cases):
    outcomes = {}
    for case in cases:
        prompt = case.with_system
        if "in verse" not in (prompt or ""):
            outcomes[case.name] = "not taken"
            continue
        with warnings.catch_warnings(record=True) as raised:
            warnings.simplefilter("always")
            client.score([{"exampleId": 1, "prompt": prompt, "completion": case.good}])
        reward = post(client, "/v1/slime", {"prompt": prompt, "response": case.good})
        is_reported = any(each.message.code == "system-prompt-merged" for each in raised)
        outcomes[case.name] = "found" if reward < 0.9 else "reported" if is_reported else "lost"
    counts = Counter(outcomes.values())
    assert [name for name, outcome in outcomes.items() if outcome == "lost"] == []
    assert counts["reported"] <= 0.05 * len(cases)


def test_what_trl_has_parsed_itself_stands(client, cases):
    utilities = needs("trl.chat_template_utils")
    rewards = {}
    for case in cases[::5]:
        try:
            tokenizer = utilities.add_response_schema(case.tokenizer)
        except ValueError:
            continue
        trainer = StandInTrainer(1)
        trainer.processing_class, trainer.chat_template_kwargs = tokenizer, case.options
        trainer.max_completion_length = 1000
        prefix, ids = (
            tokenizer.encode(text.rstrip(" "), add_special_tokens=False)
            for text in (case.render(case.messages()), case.good.rstrip())
        )
        parsed = [[utilities.parse_response(tokenizer, ids, prefix=prefix)]]
        # The made-up end token is not the one that TRL's parser takes off.
        if parsed[0][0]["content"].strip() == PROSE:
            arguments = {"prompts": [case.messages()], "completion_ids": [ids]}
            rewards[case.name] = trainer.call(RewardFunction(client), parsed, **arguments)
    assert len(rewards) > 15
    assert {name: reward for name, reward in rewards.items() if reward != [0.9]} == {}
