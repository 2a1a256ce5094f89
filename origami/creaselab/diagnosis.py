"""What is in use on this computer."""

from __future__ import annotations

import platform
from ctypes.util import find_library
from importlib.metadata import version
from typing import Any

from creaselab.editing.desktop import examine_desktop
from creaselab_kernels.cpu import Cpu
from creaselab_kernels.cuda.compiler import compilers
from creaselab_kernels.cuda.gpu import shared_gpu
from creaselab_kernels.device import BackendError
from creaselab_lattice.delaunay import library

INSTRUCTIONS = {"avx2": "AVX2 and FMA, 8 floats at a time", "portable": "128-bit vectors, 4 floats at a time"}


def diagnose() -> dict[str, Any]:
    cpu, cuda, desktop = Cpu(), diagnose_gpu(), examine_desktop()
    return {
        "version": version("creaselab"),
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
        "backends": [cpu.name, *(["cuda"] if cuda["usable"] else [])],
        "cuda": cuda,
        "threads": cpu.threads,
        "vector_instructions": INSTRUCTIONS[cpu.build],
        "sparse_solver": "built-in supernodal Cholesky",
        "triangulator": f"{library()} {version(library())}",
        "opengl": find_library("GL") or find_library("OpenGL"),
        "window": {"usable": not desktop.problem, "problem": desktop.problem, "opengl": desktop.opengl},
    }


def diagnose_gpu() -> dict[str, Any]:
    """Opens the GPU and loads the kernels, so that "usable" means it."""
    try:
        gpu = shared_gpu()
    except BackendError as error:
        return {
            "usable": False,
            "problem": str(error),
            "compiler": next((each.name for each in compilers()), None),
        }
    return {
        "usable": True,
        "device": gpu.model,
        "architecture": gpu.architecture,
        "memory_bytes": gpu.memory_bytes,
        "compiler": gpu.compiler,
    }
