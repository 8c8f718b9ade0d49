"""Numba's decorators, with a cache where one can be written. A robot's disk may be read-only."""

from collections.abc import Callable
from typing import Any


def cached(decorator: Callable, **options: Any) -> Callable[[Callable], Any]:
    """As in `@cached(numba.njit, fastmath=True)`."""

    def compile_lazily(function: Callable) -> Any:
        try:
            return decorator(cache=True, **options)(function)
        except RuntimeError:  # Numba's answer when it finds no folder to write to
            return decorator(**options)(function)

    return compile_lazily
