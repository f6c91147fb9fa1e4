"""Estimates of how long work takes on an ordinary PC, from the arithmetic in it.

They space checkpoints, size slices of work and refuse hours of it. No result depends on them.
"""

from neurosim.engine.architecture import Architecture
from neurosim.engine.optimizers import OPTIMIZERS
from neurosim.engine.settings import Training

# What NumPy's calls cost a layer in one update: for a lone network, and for a whole stack.
_LONE_CALL_SECONDS = 5e-6
STACK_CALL_SECONDS = 1.2e-5
# What each unit's value costs for one example, and what each layer of each network adds.
_VALUE_SECONDS = 5e-9
_LAYER_SECONDS = 3e-7


def pass_seconds(architecture: Architecture, rows: int) -> float:
    """Estimate the time of the arithmetic in predicting this many examples."""
    return _multiplication_seconds(architecture) * architecture.flops * rows


def arithmetic_seconds(architecture: Architecture, training: Training, batch: int) -> float:
    """Estimate one network's own part of an update: the passes, then the work on each weight."""
    if architecture.dtype == "object":
        operations_per_weight = 2
    else:
        operations_per_weight = 8 + 11 * OPTIMIZERS[training.optimizer].memory
    update = (
        _multiplication_seconds(architecture) * architecture.parameter_count * operations_per_weight
        + _LAYER_SECONDS * architecture.depth
    )
    return pass_seconds(architecture, batch) + _VALUE_SECONDS * batch * architecture.values + update


def update_seconds(
    architecture: Architecture, training: Training, batch: int, networks: int = 1
) -> float:
    """Estimate the time of one update, for a lone network or for a stack that shares its calls."""
    call_seconds = _LONE_CALL_SECONDS if networks == 1 else STACK_CALL_SECONDS
    calls = call_seconds * architecture.calls
    return calls + networks * arithmetic_seconds(architecture, training, batch)


def update_numbers(architecture: Architecture, batch: int) -> int:
    """Return how many numbers one update works on: the weights, and the batch's values."""
    return architecture.parameter_count + batch * architecture.values


def _multiplication_seconds(architecture: Architecture) -> float:
    is_exact = architecture.dtype == "object"
    return 2e-6 if is_exact else 1e-10
