"""Compares the held-out answers of a run of instructions_train.py, before and after training.

    python examples/instructions_compare.py out/instructions greedy    # or sampled

It prints a table and a few samples. For a blind comparison it also writes 50 pairs with their sides shuffled
to OUT/pairs-*.jsonl, and which side is the trained model's to OUT/key-*.json.
"""

import argparse
import json
import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import fmean, quantiles
from typing import Any

from instructions_task import CHECKS, INSTRUCTIONS
from rollgrade import Client, local_server

Row = dict[str, Any]
Test = Callable[[Row], bool]
RESAMPLES = 10_000
PAIRS = 50
SAMPLES = 6


def passes(*names: str) -> Test:
    return lambda row: all(row["passes"][name].get("score") == 1 for name in names)


def has(column: str, *values: object) -> Test:
    return lambda row: row[column] in values


def measures() -> Iterator[tuple[str, Test, Test]]:
    """Each measure's name, the prompts that it is taken on, and the answers that count."""
    instructed, good = has("wording", "trained", "new"), passes("kept", "answers", "finished")
    yield "keeps the instruction, has the answer and finishes", instructed, good
    yield "… in a wording that was trained", has("wording", "trained"), good
    yield "… in a new wording", has("wording", "new"), good
    for kind in INSTRUCTIONS:
        yield f"… {kind}", has("kind", kind), good
    yield "keeps the instruction", instructed, passes("kept")
    yield "has the answer", instructed, passes("answers")
    yield "finishes", instructed, passes("finished")
    yield "with no instruction, has the answer", has("wording", "none"), passes("answers")


def scored(client: Client, path: Path) -> list[Row]:
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    results = client.score(rows, require_numbers=True)["results"]
    return [{**row, "passes": result["passes"]} for row, result in zip(rows, results, strict=True)]


def table_row(before: list[Row], after: list[Row], counts: Test) -> list[str]:
    """A paired bootstrap. It draws whole questions, because the answers to one question are alike."""
    by_question = defaultdict(list)
    for old, new in zip(before, after, strict=True):
        by_question[old["question"]].append((counts(old), counts(new)))
    questions = list(by_question.values())

    def shares(drawn: list[list[tuple[bool, bool]]]) -> tuple[float, float, float]:
        old, new = (
            100 * fmean(side) for side in zip(*(pair for pairs in drawn for pair in pairs), strict=True)
        )
        return old, new, new - old

    draw = random.Random(0)
    resamples = [shares(draw.choices(questions, k=len(questions))) for _ in range(RESAMPLES)]
    cells = []
    for value, spread, sign in zip(shares(questions), zip(*resamples, strict=True), "--+", strict=True):
        low, *_, high = quantiles(spread, n=40)
        cells.append(f"{value:{sign}.1f} ({low:{sign}.0f} to {high:{sign}.0f})")
    return [str(len(before)), *cells]


def write_pairs(out: Path, decoding: str, pairs: list[tuple[Row, Row]]) -> None:
    draw = random.Random(1)
    key = {}
    with (out / f"pairs-{decoding}.jsonl").open("w") as file:
        for number, (old, new) in enumerate(pairs, start=1):
            key[number] = draw.choice("ab")
            a, b = (new, old) if key[number] == "a" else (old, new)
            prompt = old["prompt"][-1]["content"]
            print(
                json.dumps({"id": number, "prompt": prompt, "a": a["completion"], "b": b["completion"]}),
                file=file,
            )
    (out / f"key-{decoding}.json").write_text(json.dumps({"trained": key}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("decoding", choices=["sampled", "greedy"])
    options = parser.parse_args()
    out: Path = options.out
    decoding: str = options.decoding
    # Exhaustive, so that every check is run on an answer that is already worth 0.
    with local_server(
        "--exhaustive", reward=Path(__file__).with_name("instructions.yaml"), checks=CHECKS
    ) as client:
        before, after = (scored(client, out / f"{when}-{decoding}.jsonl") for when in ("before", "after"))

    print("| share of answers, in % | answers | before | after | change |\n|---|---|---|---|---|")
    for name, is_chosen, counts in measures():
        cells = table_row(list(filter(is_chosen, before)), list(filter(is_chosen, after)), counts)
        print("|", " | ".join([name, *cells]), "|")

    instructed = [pair for pair in zip(before, after, strict=True) if pair[0]["wording"] != "none"]
    pairs = random.Random(0).sample(instructed, PAIRS)
    write_pairs(out, decoding, pairs)
    for old, new in pairs[:SAMPLES]:
        print(f"\n{old['prompt'][-1]['content']}")
        print(f"  before: {old['completion']!r}\n  after:  {new['completion']!r}")


if __name__ == "__main__":
    main()
