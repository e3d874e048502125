"""The Python process of the wide table: the client and its own server, or JSON sent to an echo server."""

import http.client
import json
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

role, rows_file, reward_file, *command = sys.argv[1:]
began = time.process_time()
given = json.loads(Path(rows_file).read_text(encoding="utf-8"))
rows = [{**row, "completion": given["front"] + row["completion"]} for row in given["rows"]]
batches = [rows[at : at + given["batch"]] for at in range(0, len(rows), given["batch"])]
set_up = time.process_time() - began


def brief(subject: Any) -> bool:
    return len(subject["answer"].split(" ")) < 300


rewards = []
if role == "client":
    from rollgrade import local_server

    reward: Any = reward_file
    if reward_file.endswith(".mjs"):
        reward = {"preset": "none", "checks": [{"score": brief, "weight": 1}]}
    with local_server(reward=reward, command=command) as client:
        rewards = [each for batch in batches for each in client.score(batch)["rewards"]]
else:
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as echo:
        assert echo.stdout is not None
        connection = http.client.HTTPConnection(echo.stdout.readline().strip().rpartition("/")[2])
        for batch in batches:
            connection.request("POST", "/", json.dumps({"rollouts": batch}).encode())
            json.loads(connection.getresponse().read())
            connection.close()
        echo.terminate()
print(json.dumps({"setUp": set_up, "rewards": rewards}))
