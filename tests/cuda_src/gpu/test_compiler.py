import re

import pytest

from creaselab_kernels.cuda import compiler
from creaselab_kernels.cuda.gpu import SIGNATURES, TILES_PER_MULTIPROCESSOR
from creaselab_kernels.cuda.nvcc import Nvcc
from creaselab_kernels.cuda.nvrtc import Nvrtc

pytestmark = pytest.mark.usefixtures("kernel_cache")

HOT = ("euler_step", "verlet_step", "fire_step", "cg_product", "cg_advance", "cg_direction")
REGISTERS_OF_A_MULTIPROCESSOR = 65536
USAGE = r"entry function '(\w+)'.*?(\d+) bytes spill stores, (\d+) bytes spill loads.*?Used (\d+) registers"
SMALL = {"gpu.cu": b'extern "C" __global__ void one(int* out) { *out = 1; }\n'}


@pytest.mark.parametrize(("kind", "architecture"), [(Nvrtc, "sm_75"), (Nvrtc, "sm_90"), (Nvcc, "sm_90")])
def test_every_kernel_compiles_with_no_warning_and_no_spill(kind, architecture):
    found = kind.find()
    if kind is Nvcc and not found:
        pytest.skip("nvcc is not installed")
    cubin, log = compiler.compile_kernels(found, architecture)
    assert cubin, log
    assert "warning" not in log.lower(), log
    usage = {name: tuple(map(int, numbers)) for name, *numbers in re.findall(USAGE, log, re.DOTALL)}
    assert set(usage) == set(SIGNATURES) - {"assemble_hessian"}
    assert [name for name, (stores, loads, _) in usage.items() if stores or loads] == []
    most = REGISTERS_OF_A_MULTIPROCESSOR // (TILES_PER_MULTIPROCESSOR * compiler.BLOCK_THREADS)
    assert {name: usage[name][2] for name in HOT if usage[name][2] > most} == {}


def test_a_warning_would_be_seen(monkeypatch):
    monkeypatch.setattr(
        compiler, "sources", lambda: {"gpu.cu": SMALL["gpu.cu"].replace(b"{", b"{ int unused;")}
    )
    assert "warning" in compiler.compile_kernels(Nvrtc.find(), "sm_75").log


def test_the_cache_is_used_only_while_it_is_current_and_whole(tmp_path, monkeypatch):
    sources, compiled, real = dict(SMALL), [], compiler.compile_kernels
    monkeypatch.setenv(compiler.CACHE_VARIABLE, str(tmp_path))
    monkeypatch.setattr(compiler, "sources", lambda: sources)
    monkeypatch.setattr(compiler, "compile_kernels", lambda *given: compiled.append(given[1]) or real(*given))

    first = compiler.kernels_for("sm_75")
    assert compiler.kernels_for("sm_75") == first
    assert compiled == ["sm_75"]
    (path,) = tmp_path.iterdir()
    path.write_bytes(path.read_bytes()[:-100])
    assert compiler.kernels_for("sm_75") == first
    assert compiler.kernels_for("sm_90") != first
    sources["gpu.cu"] = sources["gpu.cu"].replace(b"1", b"2")
    assert compiler.kernels_for("sm_75") != first
    assert compiled == ["sm_75", "sm_75", "sm_90", "sm_75"]


def test_a_cache_that_cannot_be_written_only_costs_time(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv(compiler.CACHE_VARIABLE, str(tmp_path / "file" / "folder"))
    monkeypatch.setattr(compiler, "sources", lambda: SMALL)
    assert compiler.kernels_for("sm_75")[0].startswith(b"\x7fELF")
