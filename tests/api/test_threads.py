import os
import subprocess
import sys

import pytest

LATE = """
import os
import numpy
from threadpoolctl import threadpool_info, threadpool_limits

threadpool_limits(2)
os.environ["OPENBLAS_NUM_THREADS"] = "1"
from neurosim.api.threads import one_thread

def threads():
    return max(each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas")

with one_thread():
    inside = threads()
print(inside, threads())
"""


@pytest.mark.skipif(sys.platform == "darwin", reason="Accelerate cannot be limited")
def test_the_limit_holds_though_the_variable_was_set_too_late_and_is_lifted_afterwards():
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    printed = subprocess.check_output([sys.executable, "-c", LATE], env=environment, text=True)
    assert printed.split() == ["1", "2"]
