import os
import shutil

import pytest
from filelock import FileLock

from classroom import LESSON, svmlab
from svmlab_grader.course import Course

# Tests run side by side, and so do the kernels that they start.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")


@pytest.fixture(scope="session")
def built_course(tmp_path_factory):
    """A course of one lesson from the real `svmlab init`, made once for all workers. Copy it before changing it."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "built-course"
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            svmlab("init", folder, "--lesson", LESSON)
    return Course.open(folder)


@pytest.fixture
def course(built_course, tmp_path):
    return Course.open(shutil.copytree(built_course.root, tmp_path / "course"))
