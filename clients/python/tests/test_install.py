"""Installs the package as a user does: with pip, into a new environment, from a copy with no node_modules."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import HERE, PROSE, ROOT, rollouts, scripted_policy

FIVE_LINES = re.search(r"```python\n(.*?)```", (HERE.parent / "README.md").read_text(), re.DOTALL)[1]
SCORE = """
import json, sys, rollgrade
reward, rows = json.load(sys.stdin)
with rollgrade.local_server(reward=reward) as client:
    print(json.dumps(client.score(rows)["results"]))
"""


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, **options)


def output_of(*command, **options):
    done = run(*command, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def path_with(folder, *programs):
    """An environment whose PATH has only these programs."""
    folder.mkdir(exist_ok=True)
    for name in programs:
        (folder / name).symlink_to(shutil.which(name))
    return {**os.environ, "PATH": str(folder), "PYTHONPATH": ""}


def install(folder, env=None):
    """Gives the new environment's Python. The source is then removed, so that nothing can lean on it."""
    source = folder / "source"
    for name in ("src", "scripts", "clients"):
        shutil.copytree(
            ROOT / name, source / name, ignore=shutil.ignore_patterns("*.generated.ts", "_command")
        )
    for file in ROOT.glob("*.json"):
        shutil.copy(file, source)
    python = folder / "venv/bin/python"
    output_of(sys.executable, "-m", "venv", "--without-pip", folder / "venv")
    output_of(sys.executable, "-m", "pip", "--python", python, "install", source / "clients/python", env=env)
    assert not (source / "node_modules").exists()
    shutil.rmtree(source)
    return python


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    return install(tmp_path_factory.mktemp("installed"))


@pytest.fixture
def only_node(tmp_path):
    return {"env": path_with(tmp_path / "bin", "node"), "cwd": tmp_path}


def test_the_five_lines_of_the_readme_score_a_group(python, only_node):
    assert len([line for line in FIVE_LINES.splitlines() if line]) <= 5
    assert output_of(python, "-c", FIVE_LINES, **only_node) == "[0.9, 0.0]\n"


def test_the_libraries_that_load_late_are_carried(python, only_node, tmp_path):
    drafts = ["draft-04/schema#", "draft-07/schema#", "draft/2019-09/schema", "draft/2020-12/schema"]
    schemas = [
        {
            "$schema": f"http{'s' * ('/20' in draft)}://json-schema.org/{draft}",
            "type": "string",
            "format": "date",
        }
        for draft in drafts
    ]
    checks = [
        *({"name": f"json{at}", "type": "json", "schema": schema} for at, schema in enumerate(schemas)),
        {"name": "regex", "type": "regex", "pattern": "pear"},
        {"name": "language", "type": "language", "language": "en"},
        {"name": "judged", "type": "question", "rubric": "Is it kind?"},
    ]
    with scripted_policy(*[("<judged_verdict>1</judged_verdict>", "stop")] * 2) as judge:
        reward = {
            "preset": "none",
            "judge": {"baseURL": judge.url, "model": "scripted"},
            "checks": [{**check, "weight": 1} for check in checks],
        }
        (tmp_path / "reward.yaml").write_text(f"# Only a YAML parser reads this line.\n{json.dumps(reward)}")
        given = json.dumps(["reward.yaml", rollouts(PROSE, '"2024-02-29"')])
        results = json.loads(output_of(python, "-c", SCORE, input=given, **only_node))
    scores = [[result["passes"][check["name"]].get("score") for check in checks] for result in results]
    assert scores == [[0, 0, 0, 0, 1, 1, 1], [1, 1, 1, 1, 0, 0, 1]]


def test_the_maths_parser_and_the_sandboxs_programs_are_carried(python, only_node):
    checks = [
        {"name": "right", "type": "answer", "when": {"task": "sum"}},
        {"name": "works", "type": "code", "language": "javascript", "when": {"task": "code"}},
    ]
    sums = [{**row, "task": "sum", "answer": "x+1"} for row in rollouts("\\boxed{1+x}", "\\boxed{1-x}")]
    programs = rollouts(*(f"```js\nfunction next(n) {{ return n + {n}; }}\n```" for n in (1, 2)))
    tests = {"exampleId": 2, "task": "code", "tests": ["assert.equal(next(1), 2)"]}
    given = json.dumps([{"preset": "none", "checks": checks}, sums + [row | tests for row in programs]])
    # The sandbox is on the usual PATH.
    options = {**only_node, "env": {**only_node["env"], "PATH": os.environ["PATH"]}}
    results = json.loads(output_of(python, "-c", SCORE, input=given, **options))
    assert [result["reward"] for result in results] == [1, 0, 1, 0]


def test_the_module_runs_the_command(python, only_node, tmp_path):
    (tmp_path / "rows.csv").write_text(f"prompt,completion\nName a fruit.,{PROSE}\n")
    output = output_of(python, "-m", "rollgrade", "score", "rows.csv", "--report", "page.html", **only_node)
    assert json.loads(output)["reward"] == 0.9
    assert "<script" in (tmp_path / "page.html").read_text()


def test_the_licences_of_the_libraries_go_with_them(python):
    (licences,) = Path(python).parents[1].glob("lib/*/site-packages/rollgrade/_command/LICENSES.txt")
    names = re.findall(r"^(\S+) \d[\d.]+ \(", licences.read_text(), re.MULTILINE)
    assert {"eld", "re2js", "@hono/node-server"} <= set(names)


def test_without_node_the_client_installs_and_says_why_it_has_no_server(tmp_path, only_node):
    python = install(tmp_path, path_with(tmp_path / "empty"))
    assert output_of(python, "-c", "import rollgrade.verl") == ""
    assert "Node.js and npm were not both on the PATH" in run(python, "-c", FIVE_LINES, **only_node).stderr
