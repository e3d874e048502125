"""The JSON of POST /v1/score. The server's /openapi.json describes it in full."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

Turns = str | Sequence[Mapping[str, Any]]


class _RequiredOfRollout(TypedDict):
    exampleId: str | int
    prompt: Turns
    completion: Turns


class _OptionalOfRollout(TypedDict, total=False):
    info: Mapping[str, Any]
    finishReason: str | None
    responsePrefix: str | None
    completionTokens: int | None
    error: str
    groupId: str | int
    groupSize: int
    memberIndex: int
    step: int


class Rollout(_RequiredOfRollout, _OptionalOfRollout):
    pass


class Subject(TypedDict):
    """What a Python check is given. `answer` has no reasoning, and `info` has the row's other columns too."""

    exampleId: str | int
    prompt: Turns
    completion: Turns
    answer: str
    finishReason: str | None
    info: dict[str, Any]


class _RequiredOfResult(TypedDict):
    exampleId: str | int
    status: Literal["scored", "unscored"]
    reward: float | None
    advantage: float
    passes: dict[str, dict[str, Any]]


class Result(_RequiredOfResult, total=False):
    reason: str
    failure: str
    unfinished: Literal["empty", "cut-off"]
    parts: dict[str, float]
    incomplete: bool
    late: bool


class ScoreOutput(TypedDict):
    rewards: list[float | None]
    advantages: list[float]
    results: list[Result]
    groups: list[dict[str, Any]]
    summary: dict[str, Any]
    warnings: list[dict[str, str]]
    metrics: dict[str, float]
