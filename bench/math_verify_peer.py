"""Grades rows with Math-Verify. Reads {warmUp, sets} as JSON, and prints each set's verdicts and CPU time."""

import json
import sys
import time

from math_verify import parse, verify


def is_right(row: dict[str, str]) -> bool:
    reference = str(row["reference"])
    gold = parse(reference if "$" in reference.replace("\\$", "") else f"${reference}$")
    return bool(verify(gold, parse(row["response"])))


def measure(rows: list[dict[str, str]]) -> dict[str, object]:
    start = time.process_time()
    verdicts = [is_right(row) for row in rows]
    return {"verdicts": verdicts, "milliseconds": (time.process_time() - start) * 1000}


given = json.load(sys.stdin)
measure(given["warmUp"])
json.dump([measure(rows) for rows in given["sets"]], sys.stdout)
