"""Guesses at how long work takes on an ordinary PC, from the arithmetic in it.

They space checkpoints, size slices and refuse hours of work. No result depends on them.
"""

from neurosim.engine.architecture import Architecture
from neurosim.engine.optimizers import OPTIMIZERS
from neurosim.engine.settings import Training

# What NumPy's calls cost a layer in one update: for a lone network, and for a whole stack.
_LONE_CALLS, STACK_CALLS = 5e-6, 1.2e-5
_VALUE_SECONDS, _MEMBER_SECONDS = 5e-9, 3e-7


def pass_seconds(architecture: Architecture, rows: int) -> float:
    """The arithmetic of predicting these many examples."""
    return _product_seconds(architecture) * architecture.flops * rows


def arithmetic_seconds(architecture: Architecture, training: Training, batch: int) -> float:
    """One network's own part of one update: the passes, then the work on each weight."""
    sweeps = 2 if architecture.dtype == "object" else 8 + 11 * OPTIMIZERS[training.optimizer].memory
    update = (
        _product_seconds(architecture) * architecture.parameter_count * sweeps
        + _MEMBER_SECONDS * architecture.depth
    )
    return pass_seconds(architecture, batch) + _VALUE_SECONDS * batch * architecture.values + update


def update_seconds(
    architecture: Architecture, training: Training, batch: int, networks: int = 1
) -> float:
    calls = (_LONE_CALLS if networks == 1 else STACK_CALLS) * architecture.calls
    return calls + networks * arithmetic_seconds(architecture, training, batch)


def update_numbers(architecture: Architecture, batch: int) -> int:
    """How many numbers one update has in hand: the weights, and the batch's values."""
    return architecture.parameter_count + batch * architecture.values


def _product_seconds(architecture: Architecture) -> float:
    return 2e-6 if architecture.dtype == "object" else 1e-10
