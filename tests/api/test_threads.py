import os
import subprocess
import sys

import pytest

MODEL = """
import os, sys
import numpy as np
if sys.argv[1] == "late":
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
import neurosim

inputs = np.random.default_rng(0).normal(size=(700, 500))
model = neurosim.open(inputs, inputs[:, 0] > 0, hidden="500-500", batch=700)
print(model.train(3)["train"]["loss"])
"""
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


@pytest.mark.skipif(sys.platform == "darwin", reason="Accelerate cannot be limited")
def test_a_model_has_the_same_bits_however_the_variable_is_set():
    def loss(when, threads):
        environment = os.environ | {"OPENBLAS_NUM_THREADS": threads}
        return subprocess.check_output([sys.executable, "-c", MODEL, when], env=environment)

    assert loss("late", "2") == loss("early", "1")
