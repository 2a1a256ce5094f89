"""What is in use on this computer."""

from __future__ import annotations

import platform
from ctypes.util import find_library
from importlib.metadata import version
from typing import Any

from creaselab_kernels.cpu import Cpu
from creaselab_lattice.delaunay import library

INSTRUCTIONS = {"avx2": "AVX2 and FMA, 8 floats at a time", "portable": "128-bit vectors, 4 floats at a time"}


def diagnose() -> dict[str, Any]:
    cpu = Cpu()
    return {
        "version": version("creaselab"),
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
        "backends": [cpu.name],
        "threads": cpu.threads,
        "vector_instructions": INSTRUCTIONS[cpu.build],
        "sparse_solver": "built-in supernodal Cholesky",
        "triangulator": f"{library()} {version(library())}",
        "opengl": find_library("GL") or find_library("OpenGL"),
    }
