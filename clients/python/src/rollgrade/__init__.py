"""A client for `rollgrade serve`. Each trainer's adapter is a module of its own, such as rollgrade.trl."""

from rollgrade._function import missing
from rollgrade.client import Client
from rollgrade.errors import RollgradeError, RollgradeWarning
from rollgrade.server import local_server
from rollgrade.wire import Rollout, ScoreOutput, Subject

__all__ = [
    "Client",
    "RollgradeError",
    "RollgradeWarning",
    "Rollout",
    "ScoreOutput",
    "Subject",
    "local_server",
    "missing",
]
