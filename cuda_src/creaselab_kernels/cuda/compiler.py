"""Compiles kernels for a GPU, each for just the terms that it is to meet, and caches them on disk."""

from __future__ import annotations

import contextlib
import hashlib
import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from creaselab_kernels import _cpu
from creaselab_kernels.cuda.compiled import Compiled
from creaselab_kernels.cuda.nvcc import Nvcc
from creaselab_kernels.cuda.nvrtc import Nvrtc
from creaselab_kernels.device import BackendError
from creaselab_kernels.layout import TABLES

SIGNATURES = _cpu.signatures()
"""Taken from the CPU build of the same source, so they can't fall out of step."""
TILES_PER_MULTIPROCESSOR = 2
BLOCK_THREADS = (512, 256, 128)
"""To try in turn. They leave each thread 64, 128 and 255 registers."""
PASSING = {
    "L": ("const Layout a{}", "&a{}"),
    "P": ("void* a{}", "Pointer{{a{}}}"),
    "i": ("int a{}", "a{}"),
    "d": ("double a{}", "a{}"),
}
"""How an entry takes each kind of argument, and hands it on. A layout comes by value, so that its pointers
are constants, which cost neither loads nor registers."""
SOURCE_FOLDER = Path(__file__).parent.parent / "source"
CACHE_VARIABLE = "CREASELAB_CACHE"
INSTALL_EXTRA = "install the `cuda` extra (in a clone: pip install '.[cuda]')"


class Variant(NamedTuple):
    """A kernel, and what it is compiled to expect."""

    kernel: str
    terms: tuple[str, ...] = ()
    spilled_slots: bool = False


def compilers() -> Iterator[Nvrtc | Nvcc]:
    """Those that are installed, the quicker first."""
    return (found for kind in (Nvrtc, Nvcc) if (found := kind.find()))


def kernel_for(variant: Variant, architecture: str) -> tuple[bytes, str]:
    """The machine code for an architecture such as sm_90, and the name of the compiler that made it."""
    failures = []
    for compiler in compilers():
        recipe = compiler.name, options(architecture), BLOCK_THREADS, program(variant, BLOCK_THREADS[0])
        path = (
            cache_folder() / f"{architecture}-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:32]}.cubin"
        )
        if cubin := read_cached(path):
            return cubin, compiler.name
        cubin, log = compile_to_fit(compiler, variant, architecture)
        if cubin:
            write_cached(path, cubin)
            return cubin, compiler.name
        lines = log.strip().splitlines() or ["it gave no reason"]
        failures.append(
            f"{compiler.name}: {next((line for line in lines if 'error' in line), lines[0]).strip()}"
        )
    if not failures:
        raise BackendError(f"there is no CUDA compiler, neither NVRTC nor nvcc; {INSTALL_EXTRA}")
    raise BackendError(
        f"the kernels did not compile for {architecture} ({'; '.join(failures)}); "
        "install NVRTC or nvcc from a CUDA release, 12 or later, that supports this GPU"
    )


def compile_to_fit(compiler: Nvrtc | Nvcc, variant: Variant, architecture: str) -> Compiled:
    """For the largest block whose threads have registers enough, or else for the smallest."""
    for threads in BLOCK_THREADS:
        compiled = compiler.compile(program(variant, threads), "main.cu", options(architecture))
        if not spills(compiled.log):
            break
    return compiled


def spills(log: str) -> bool:
    return bool(re.search(r"\b[1-9]\d* bytes spill", log))


def program(variant: Variant, threads: int) -> dict[str, bytes]:
    """The source files. Kernels are templates, so only the one that main.cu calls is compiled."""
    parameters, arguments = (
        ", ".join(PASSING[letter][part].format(n) for n, letter in enumerate(SIGNATURES[variant.kernel]))
        for part in (0, 1)
    )
    lines = (
        f"#define BLOCK_THREADS {threads}",
        f"#define USED_TERMS {sum(1 << n for n, term in enumerate(TABLES) if term in variant.terms)}ULL",
        f"#define SLOTS_MAY_SPILL {int(variant.spilled_slots)}",
        '#include "gpu.cu"',
        f'extern "C" __global__ __launch_bounds__(BLOCK_THREADS, {TILES_PER_MULTIPROCESSOR})',
        f"void {entry_name(variant.kernel)}({parameters}) {{ {variant.kernel}({arguments}); }}",
    )
    return {**sources(), "main.cu": "\n".join([*lines, ""]).encode()}


def entry_name(kernel: str) -> str:
    return f"run_{kernel}"


def sources() -> dict[str, bytes]:
    return {
        path.relative_to(SOURCE_FOLDER).as_posix(): path.read_bytes()
        for path in sorted(SOURCE_FOLDER.rglob("*.cu*"))
    }


def options(architecture: str) -> list[str]:
    return [f"--gpu-architecture={architecture}", "--std=c++17", "--ptxas-options=-v"]


def cache_folder() -> Path:
    from platformdirs import user_cache_dir

    return Path(os.environ.get(CACHE_VARIABLE) or user_cache_dir("creaselab"))


def read_cached(path: Path) -> bytes | None:
    """A file ends with its own checksum, since the driver trusts what it is given."""
    try:
        data = path.read_bytes()
    except OSError:
        return None
    cubin, checksum = data[:-32], data[-32:]
    return cubin if hashlib.sha256(cubin).digest() == checksum else None


def write_cached(path: Path, cubin: bytes) -> None:
    """A cache that can't be written only costs time."""
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, path.name)
            draft.write_bytes(cubin + hashlib.sha256(cubin).digest())
            draft.replace(path)
