import os
import subprocess
import sys

import pytest

FORKING = """
import os, signal, sys, threading
import neurosim
import numpy as np

def train():
    pictures = np.random.default_rng(0).random((128, 28, 28))
    model = neurosim.open(pictures, np.arange(128) % 2, filters="16-16", batch=64)
    return model.train(1)["train"]["loss"]

loss = train()
assert any(thread.name.startswith("half") for thread in threading.enumerate())
if os.fork() == 0:
    signal.alarm(30)
    os._exit(train() != loss)
sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system does not fork")
def test_a_forked_process_trains_a_convolutional_network_as_its_parent_did():
    subprocess.run([sys.executable, "-c", FORKING], check=True)
