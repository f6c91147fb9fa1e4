"""Holding NumPy's matrix products to one thread, since a second changes the last bits of a run."""

import contextlib
from collections.abc import Iterator
from functools import cache
from typing import Any


@contextlib.contextmanager
def one_thread() -> Iterator[None]:
    """Limit the BLAS library to one thread inside the block, and restore its own setting after.

    The library itself is asked. A variable such as OPENBLAS_NUM_THREADS proves nothing, because it
    is read only when NumPy is first imported. Apple's Accelerate cannot be limited in this way.
    """
    with _blas_libraries().limit(limits=1):
        yield


@cache
def _blas_libraries() -> Any:
    # The controller finds only the libraries that are loaded, and NumPy loads its own.
    import numpy  # noqa: F401
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
