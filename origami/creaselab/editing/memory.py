"""Keeps glibc from hoarding freed memory through a long sitting. Elsewhere it does nothing."""

from __future__ import annotations

import ctypes
import sys

M_ARENA_MAX, HEAPS = -8, 2


def share_heaps() -> None:
    """Else each thread gets a heap, which stays as large as its largest job. Call it before they start."""
    _call("mallopt", M_ARENA_MAX, HEAPS)


def release_free_memory() -> None:
    _call("malloc_trim", ctypes.c_size_t(0))


def _call(name: str, *arguments: object) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
