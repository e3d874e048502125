import json
import os
import subprocess
import sys

import pytest

from rollgrade import Client, RollgradeError, local_server
from support import CHILD_ENV, COMMAND, PROSE, ROOT, is_running, rollouts, stops


def recording_config(folder):
    """A config module that writes down the server's process id."""
    config = folder / "config.mjs"
    config.write_text(
        'import { writeFileSync } from "node:fs";\n'
        'writeFileSync(new URL("pid", import.meta.url), String(process.pid));\n'
        "export default {};\n"
    )
    return config


def test_serves_with_the_token_and_stops_when_the_block_raises(tmp_path, monkeypatch):
    monkeypatch.setenv("ROLLGRADE_SERVE_TOKEN", "sesame")
    with (
        pytest.raises(KeyError),
        local_server("--config", recording_config(tmp_path), command=COMMAND) as client,
    ):
        assert client.score(rollouts(PROSE))["rewards"] == [0.9]
        with pytest.raises(RollgradeError, match=r"401.*ROLLGRADE_SERVE_TOKEN"):
            Client(client.url, token="wrong").score(rollouts(PROSE))
        assert is_running(tmp_path / "pid")
        raise KeyError
    assert not is_running(tmp_path / "pid")


def test_stops_when_the_trainer_is_killed(tmp_path):
    script = (
        "import os, sys, rollgrade\n"
        "with rollgrade.local_server('--config', sys.argv[1], command=sys.argv[2:]):\n"
        "    os.kill(os.getpid(), 9)"
    )
    command = [sys.executable, "-c", script, recording_config(tmp_path), *COMMAND]
    assert subprocess.run(command, env={**os.environ, **CHILD_ENV}).returncode == -9
    assert stops(tmp_path / "pid")


def test_a_bad_flag_is_an_error_with_the_servers_reason(capfd):
    with (
        pytest.raises(RollgradeError, match="exited with 2"),
        local_server("--rules", "odd", command=COMMAND),
    ):
        pass
    assert "--rules" in capfd.readouterr().err


def test_a_server_that_never_listens_is_stopped(tmp_path):
    command = ["sh", "-c", 'printf $$ > "$0"; exec sleep 60', str(tmp_path / "pid")]
    with (
        pytest.raises(RollgradeError, match="did not listen"),
        local_server(command=command, start_timeout=2),
    ):
        pass
    assert not is_running(tmp_path / "pid")


def test_says_how_to_name_a_missing_command(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(RollgradeError, match=r"no `node` on the PATH.*ROLLGRADE_COMMAND"), local_server():
        pass


def test_says_that_node_is_too_old(monkeypatch, tmp_path):
    oldest = json.loads((ROOT / "package.json").read_text())["engines"]["node"].removeprefix(">=")
    (tmp_path / "node").write_text("#!/bin/sh\necho v20.9.0\n")
    (tmp_path / "node").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(RollgradeError, match=f"Node.js {oldest} or later.* is v20.9.0"), local_server():
        pass


def test_the_variable_names_the_command(monkeypatch):
    monkeypatch.setenv("ROLLGRADE_COMMAND", "sh -c 'exit 7'")
    with pytest.raises(RollgradeError, match="exited with 7"), local_server():
        pass
