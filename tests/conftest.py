import gc
import os
import random
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from neurosim.language import translation

pytest.register_assert_rewrite("tests.ui.lesson_acts")

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


def pytest_collection_finish():
    """Or each collection after a window would go through all of PyTorch and scikit-learn."""
    gc.freeze()


@pytest.fixture(autouse=True)
def english():
    yield
    translation.use("en")


@pytest.fixture(params=["first inputs", pytest.param("more inputs", marks=pytest.mark.slow)])
def fuzz(request):
    """Give a seeded source of chance for each input of a fuzz test.

    The test runs twice: on the first 200 inputs, and on as many more as FUZZ_INPUTS says.
    """
    if request.param == "first inputs":
        seeds = range(200)
    else:
        seeds = range(200, 200 + int(os.environ.get("FUZZ_INPUTS", "600")))
    return map(random.Random, seeds)


@pytest.fixture(scope="session")
def shared():
    """The folder of outside files, which stays beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the folder of outside test files is absent")
    return folder
