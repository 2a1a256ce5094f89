"""Compiles the kernels for a GPU, and caches the result on disk."""

from __future__ import annotations

import contextlib
import hashlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from creaselab_kernels.cuda.compiled import Compiled
from creaselab_kernels.cuda.nvcc import Nvcc
from creaselab_kernels.cuda.nvrtc import Nvrtc
from creaselab_kernels.device import BackendError

BLOCK_THREADS = 256
SOURCE_FOLDER = Path(__file__).parent.parent / "source"
CACHE_VARIABLE = "CREASELAB_CACHE"
INSTALL_EXTRA = "install the `cuda` extra (in a clone: pip install '.[cuda]')"


def compilers() -> Iterator[Nvrtc | Nvcc]:
    """Those that are installed, the quicker first."""
    return (found for kind in (Nvrtc, Nvcc) if (found := kind.find()))


def compile_kernels(compiler: Nvrtc | Nvcc, architecture: str) -> Compiled:
    return compiler.compile(sources(), "gpu.cu", options(architecture))


def kernels_for(architecture: str) -> tuple[bytes, str]:
    """The machine code for an architecture such as sm_90, and the name of the compiler that made it."""
    failures = []
    for compiler in compilers():
        recipe = repr((compiler.name, options(architecture), sources())).encode()
        path = cache_folder() / f"{architecture}-{hashlib.sha256(recipe).hexdigest()[:32]}.cubin"
        if cubin := read_cached(path):
            return cubin, compiler.name
        cubin, log = compile_kernels(compiler, architecture)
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


def sources() -> dict[str, bytes]:
    return {
        path.relative_to(SOURCE_FOLDER).as_posix(): path.read_bytes()
        for path in sorted(SOURCE_FOLDER.rglob("*.cu*"))
    }


def options(architecture: str) -> list[str]:
    return [
        f"--gpu-architecture={architecture}",
        "--std=c++17",
        f"-DBLOCK_THREADS={BLOCK_THREADS}",
        "--ptxas-options=-v",
    ]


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
