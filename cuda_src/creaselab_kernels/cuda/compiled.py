"""What a CUDA compiler gives back."""

from __future__ import annotations

from typing import NamedTuple


class Compiled(NamedTuple):
    cubin: bytes | None
    """None if it failed."""
    log: str
    """Errors, warnings, and each kernel's use of registers."""
