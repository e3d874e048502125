"""The numbers that a trainer takes from a reply."""

from collections.abc import Sequence
from statistics import fmean
from typing import cast

from rollgrade.wire import Result, ScoreOutput


def numbers(output: ScoreOutput) -> list[float]:
    """The rewards of a request made with `require_numbers`, which holds no None."""
    return cast(list[float], output["rewards"])


def batch_metrics(results: Sequence[Result]) -> dict[str, float]:
    """Means over the results. A pass that was done for none of them has no entry."""
    values: dict[str, list[float]] = {"unscored": []}
    for result in results:
        values["unscored"].append(result["status"] == "unscored")
        for name, outcome in result["passes"].items():
            if outcome["status"] != "done":
                continue
            figures = {name: outcome["multiplier"], f"{name}_value": outcome["value"]}
            if name == "listMajority":
                figures["list_share"] = outcome.get("found")
            for label, figure in figures.items():
                if figure is not None:
                    values.setdefault(label, []).append(figure)
    return {name: fmean(figures) for name, figures in values.items() if figures}


def rollout_metrics(result: Result) -> dict[str, float]:
    """The same names for every rollout of a rubric: a pass that was skipped or failed reads 1."""
    multipliers = {name: outcome["multiplier"] for name, outcome in result["passes"].items()}
    return {
        "rollgrade_unscored": float(result["status"] == "unscored"),
        "rollgrade_incomplete": float(result.get("incomplete", False)),
        **{
            f"rollgrade_{name}": 1.0 if value is None else float(value) for name, value in multipliers.items()
        },
    }
