"""The GPU under test: the real one if CREASELAB_TEST_GPU is set, or else a double of the driver."""

import os
import sys
import threading
import types

import pytest

from creaselab_kernels.cuda import compiler
from creaselab_kernels.cuda import gpu as loader
from gpu_double import Compiler, Driver, build_emulator

ON_HARDWARE = bool(os.environ.get("CREASELAB_TEST_GPU"))


@pytest.fixture(scope="session")
def emulator(tmp_path_factory):
    return build_emulator(tmp_path_factory.mktemp("emulator"))


@pytest.fixture
def real_compiler():
    found = next(compiler.compilers(), None)
    if not found and sys.platform != "linux":
        pytest.skip("NVIDIA has no compiler for this platform")
    return found


@pytest.fixture
def install_driver(emulator, tmp_path, monkeypatch):
    """Puts doubles in the place of PyCUDA and NVRTC. Blocks are one warp, since each thread costs a fibre."""
    installed = []

    def install(block_threads=32, **gpu):
        installed.append(Driver(emulator, **gpu))
        monkeypatch.setitem(sys.modules, "pycuda", types.SimpleNamespace(driver=installed[-1]))
        monkeypatch.setattr(loader, "_opened", threading.local())
        monkeypatch.setattr(compiler, "BLOCK_THREADS", (block_threads,))
        monkeypatch.setattr(compiler, "compilers", lambda: iter([Compiler()]))
        return installed[-1]

    monkeypatch.setenv(compiler.CACHE_VARIABLE, str(tmp_path / "cache"))
    yield install
    assert not any(driver.context_threads for driver in installed), "PyCUDA would abort at exit"


@pytest.fixture
def gpu(request):
    """With blocks of a real size."""
    if not ON_HARDWARE:
        request.getfixturevalue("install_driver")(compiler.BLOCK_THREADS[-1])
    return loader.shared_gpu()


@pytest.fixture
def quick_gpu(request):
    """For whole folds."""
    if not ON_HARDWARE:
        request.getfixturevalue("install_driver")(multiprocessors=1)
    return loader.shared_gpu()
