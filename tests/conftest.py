import os

# Tests run in two processes; spinning threads would only get in each other's way.
os.environ.setdefault("OMP_NUM_THREADS", "1")

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("HF_HUB_OFFLINE", "1")
        yield


@pytest.fixture(scope="session")
def detector():
    from fen_lasnet_d2 import TextDetector

    return TextDetector("words")


@pytest.fixture
def command(capsys):
    """Runs `fen-lasnet`, and gives its exit status, output and messages."""
    from fen_lasnet_d2.cli.main import main

    def run(*arguments):
        try:
            status = main([str(each) for each in arguments])
        except SystemExit as error:
            status = error.code
        return status, *capsys.readouterr()

    return run
