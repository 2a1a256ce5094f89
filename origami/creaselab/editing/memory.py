"""Gives freed memory back to the system."""

from __future__ import annotations

import ctypes
import sys


def release_free_memory() -> None:
    """glibc keeps a heap for each thread, and each would stay as large as that thread's largest job."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(ctypes.c_size_t(0))
