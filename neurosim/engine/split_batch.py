"""Learning a large batch in two halves, each with its own network on its own core.

Whether a batch is split depends on the network alone, and never on the PC, so that a run gives the
same numbers everywhere.
"""

import os
from collections.abc import Collection
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from neurosim.engine.architecture import Architecture
from neurosim.engine.arithmetic import Array
from neurosim.engine.batches import Batch
from neurosim.engine.network import Network

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

# With less arithmetic than this in a batch, handing half of it over costs more than it gains.
_LEAST_FLOPS = 6_000_000
# A sequence's many small calls hold Python's lock, so there each call must also do this much.
_LEAST_FLOPS_PER_CALL = 1_000_000


@cache
def _second_thread() -> "ThreadPoolExecutor":
    # Importing this takes longer than training a small network, which never needs it.
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(max_workers=1, thread_name_prefix="half")


# A forked process inherits the pool but not its thread, so it must start a pool of its own.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_second_thread.cache_clear)


def should_split(architecture: Architecture, batch_size: int) -> bool:
    """Return whether batches of this size are learned faster in two halves."""
    if not architecture.has_maps_or_sequence or batch_size < 2:
        return False
    if architecture.state_count:
        # Both halves would change the same state, and neither would see the whole batch.
        return False
    least_flops = _LEAST_FLOPS
    if architecture.sequence_length:
        least_flops = max(least_flops, _LEAST_FLOPS_PER_CALL * architecture.calls)
    return architecture.flops * batch_size >= least_flops


class SplitBatch:
    """Learns a batch as a `Network` does, with two networks that share the same parameters."""

    def __init__(
        self,
        architecture: Architecture,
        parameters: Array,
        examples: int,
        gradient: Array,
        dropout: Collection[int],
        is_training: bool,
    ) -> None:
        self._gradient = gradient
        self._second_gradient = np.zeros_like(gradient)
        self._middle = examples // 2
        second_size = examples - self._middle
        self.networks = [
            Network(architecture, parameters, self._middle, gradient, dropout, is_training),
            Network(
                architecture, parameters, second_size, self._second_gradient, dropout, is_training
            ),
        ]

    def learn(self, batch: Batch) -> None:
        """Run both passes on both halves, and leave the whole batch's sum in `gradient`."""
        first, second = self.networks
        second_half = _second_thread().submit(_learn_part, second, batch, slice(self._middle, None))
        _learn_part(first, batch, slice(self._middle))
        second_half.result()
        self._gradient += self._second_gradient


def _learn_part(network: Network, batch: Batch, examples: slice) -> None:
    keep = {layer: factors[..., examples] for layer, factors in batch.keep.items()}
    # NumPy's handling of errors is set for each thread.
    with np.errstate(all="ignore"):
        network.learn(Batch(batch.input[..., examples], batch.target[..., examples], keep))
