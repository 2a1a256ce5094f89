import os
import re

import pytest

from creaselab_kernels.cuda import compiler
from creaselab_kernels.cuda.compiler import BLOCK_THREADS, SIGNATURES, Variant
from creaselab_kernels.cuda.nvcc import Nvcc
from creaselab_kernels.layout import TABLES, TERMS

PAPER = ("LinearSpring", "Membrane", "VertexArmSpring", "Bundle")
KERNELS = sorted(set(SIGNATURES) - {"assemble_hessian"})
HOT = ("verlet_step", "cg_product")
"""Of the kernels that visit elements, those that run most, one in each precision."""
VISITING = (
    *HOT,
    *("fire_step", "stiffness_bounds", "gradient", "unforeseen_gradient", "diagonal_blocks"),
    "cg_stress_product",
)
"""One for each pass."""
THOROUGH = bool(os.environ.get("CI"))
STEER = Variant("fire_steer")


def compiled_together(found, kernels, terms, threads, architecture):
    """One program, to save time. Fails on a warning or a spill, and gives each kernel's registers."""
    programs = [compiler.program(Variant(kernel, terms), threads) for kernel in kernels]
    entries = [each["main.cu"].split(b'#include "gpu.cu"')[1] for each in programs[1:]]
    sources = {**programs[0], "main.cu": b"".join([programs[0]["main.cu"], *entries])}
    cubin, log = found.compile(sources, "main.cu", compiler.options(architecture))
    assert cubin, log
    assert "warning" not in log.lower(), log
    assert not compiler.spills(log), log
    registers = dict(re.findall(r"entry function 'run_(\w+)'.*?Used (\d+) registers", log, re.DOTALL))
    assert set(registers) == set(kernels)
    return {kernel: int(count) for kernel, count in registers.items()}


@pytest.mark.parametrize("architecture", ["sm_75", "sm_90"])
def test_every_kernel_compiles_for_paper(real_compiler, architecture):
    compiled_together(real_compiler, KERNELS, PAPER, BLOCK_THREADS[-1], architecture)


def test_paper_moves_in_the_largest_blocks(real_compiler):
    compiled_together(real_compiler, ["verlet_step", "fire_step"], PAPER, BLOCK_THREADS[0], "sm_90")


@pytest.mark.parametrize("term", [term for term in TERMS if term not in PAPER])
def test_each_other_term_compiles(real_compiler, term):
    """Terms are visited one after another, so a mixture needs the registers of its heaviest."""
    compiled_together(real_compiler, VISITING if THOROUGH else HOT, (term,), BLOCK_THREADS[-1], "sm_90")
    if THOROUGH:
        compiled_together(real_compiler, HOT, (term,), BLOCK_THREADS[-1], "sm_75")


def test_nvcc_compiles_too():
    if not (nvcc := Nvcc.find()):
        pytest.skip("nvcc is not installed")
    compiled_together(nvcc, HOT, tuple(TABLES) if THOROUGH else PAPER, BLOCK_THREADS[-1], "sm_90")


def test_a_heavy_kernel_gets_a_smaller_block_and_does_not_spill(real_compiler):
    heavy = Variant("cg_stress_product", ("EdgeArmSpring",))
    first = compiler.program(heavy, BLOCK_THREADS[0])
    assert compiler.spills(real_compiler.compile(first, "main.cu", compiler.options("sm_90")).log)
    cubin, log = compiler.compile_to_fit(real_compiler, heavy, "sm_90")
    assert cubin
    assert not compiler.spills(log)


def test_terms_that_are_not_used_cost_no_registers(real_compiler):
    light, heavy = (
        compiled_together(real_compiler, ["gradient"], (term,), BLOCK_THREADS[-1], "sm_90")["gradient"]
        for term in ("LinearSpring", "EdgeArmSpring")
    )
    assert light < heavy


def edit_source(monkeypatch, before, after):
    sources = compiler.sources()
    assert before in sources["dynamics.cuh"]
    sources["dynamics.cuh"] = sources["dynamics.cuh"].replace(before, after)
    monkeypatch.setattr(compiler, "sources", lambda: sources)


def test_a_warning_would_be_seen(real_compiler, monkeypatch):
    edit_source(monkeypatch, b"constexpr int patience", b"int unused; constexpr int patience")
    with pytest.raises(AssertionError, match="unused"):
        compiled_together(real_compiler, [STEER.kernel], (), BLOCK_THREADS[0], "sm_75")


@pytest.mark.usefixtures("real_compiler")
def test_the_cache_is_used_only_while_it_is_current_and_whole(tmp_path, monkeypatch):
    compiled, real = [], compiler.compile_to_fit
    monkeypatch.setenv(compiler.CACHE_VARIABLE, str(tmp_path))
    monkeypatch.setattr(compiler, "compile_to_fit", lambda *given: compiled.append(given[2]) or real(*given))

    first = compiler.kernel_for(STEER, "sm_75")
    assert compiler.kernel_for(STEER, "sm_75") == first
    assert compiled == ["sm_75"]
    (path,) = tmp_path.iterdir()
    path.write_bytes(path.read_bytes()[:-100])
    assert compiler.kernel_for(STEER, "sm_75") == first
    assert compiler.kernel_for(STEER, "sm_90") != first
    edit_source(monkeypatch, b"patience = 5", b"patience = 6")
    assert compiler.kernel_for(STEER, "sm_75") != first
    assert compiled == ["sm_75", "sm_75", "sm_90", "sm_75"]


@pytest.mark.usefixtures("real_compiler")
def test_a_cache_that_cannot_be_written_only_costs_time(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv(compiler.CACHE_VARIABLE, str(tmp_path / "file" / "folder"))
    assert compiler.kernel_for(STEER, "sm_75")[0].startswith(b"\x7fELF")
