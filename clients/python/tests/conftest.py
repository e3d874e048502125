import pytest

from rollgrade import Client, local_server
from support import COMMAND, HERE


@pytest.fixture(scope="session", autouse=True)
def _clean_environment():
    with pytest.MonkeyPatch.context() as patch:
        for name in ("ROLLGRADE_URL", "ROLLGRADE_SERVE_TOKEN", "ROLLGRADE_COMMAND"):
            patch.delenv(name, raising=False)
        patch.setenv("HF_HUB_OFFLINE", "1")
        yield


@pytest.fixture(scope="session")
def client():
    """A client of the real server, whose judge is scripted. It does not retry."""
    with local_server("--config", HERE / "scripted-judge.mjs", command=COMMAND) as started:
        yield Client(started.url, retry_for=0)
