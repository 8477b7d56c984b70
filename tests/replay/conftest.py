import pytest

from replay.made_up import LIMITS
from svmlab_grader.replay import LocalExecutor, missing_containment


@pytest.fixture(scope="session")
def contained():
    if missing := missing_containment():
        pytest.skip(" ".join(missing))
    with LocalExecutor(LIMITS, workers=1) as executor:
        yield executor


@pytest.fixture(scope="session")
def uncontained():
    with LocalExecutor(LIMITS, workers=1, sandbox=False) as executor:
        yield executor
