"""The passes of one batch: by one network, or by two that each take half of it on its own core.

Where a batch is split depends on the network alone, and never on the PC, so a run replays alike.
"""

import os
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np

from neurosim.engine.architecture import Architecture
from neurosim.engine.arithmetic import Array
from neurosim.engine.batches import Batch
from neurosim.engine.network import Network

# Below so many products a batch, handing half of it over costs more than it gains.
_LEAST_PRODUCTS, _LEAST_PER_CALL = 6_000_000, 1_000_000


@cache
def _second_core() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(1, "half")


# A forked process inherits the pool but not its thread, so it must start a pool of its own.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_second_core.cache_clear)


def is_split(architecture: Architecture, examples: int) -> bool:
    """A sequence's many small calls hold Python's lock, so there each call must do more."""
    least = max(
        _LEAST_PRODUCTS, _LEAST_PER_CALL * architecture.calls * bool(architecture.sequence_length)
    )
    return architecture.has_positions and examples > 1 and architecture.flops * examples >= least


class SplitBatch:
    def __init__(
        self,
        architecture: Architecture,
        parameters: Array,
        examples: int,
        total: Array,
        dropout: Collection[int],
    ) -> None:
        self._total, self._other = total, np.zeros_like(total)
        self._middle = examples // 2
        self.networks = [
            Network(architecture, parameters, self._middle, total, dropout),
            Network(architecture, parameters, examples - self._middle, self._other, dropout),
        ]

    def learn(self, batch: Batch) -> None:
        """Both passes. They leave the whole batch's gradient in `total`."""
        other = _second_core().submit(self._pass, 1, batch, slice(self._middle, None))
        self._pass(0, batch, slice(self._middle))
        other.result()
        self._total += self._other

    def _pass(self, half: int, batch: Batch, examples: slice) -> None:
        keep = {layer: factors[..., examples] for layer, factors in batch.keep.items()}
        with np.errstate(all="ignore"):
            self.networks[half].learn(
                Batch(batch.input[..., examples], batch.target[..., examples], keep)
            )
