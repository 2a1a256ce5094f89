"""What the host asks of the driver, and what the user is told when it fails."""

import json
import sys
from dataclasses import replace

import numpy as np
import pytest

import creaselab
from creaselab import backends
from creaselab.cli.main import main
from creaselab.folding import sheet_of
from creaselab_kernels.cpu import Cpu
from creaselab_kernels.cuda import compiler
from creaselab_kernels.cuda import gpu as loader
from creaselab_lattice.engine.iterative import IterativeSolver
from creaselab_lattice.engine.statics import Statics
from creaselab_lattice.lattice import Drive, State
from creaselab_lattice.solvers.dynamics import BURST, Dynamics
from creaselab_lattice.solvers.equilibrium import Equilibrium

DRIVE = Drive(0.3, 3.0)


def miura(cells):
    return sheet_of(creaselab.generate("miura", cells=(cells, cells)), 0, "triangle").lattice


def moving(device, lattices):
    return Dynamics(device, lattices, [State.at_rest(each) for each in lattices], DRIVE)


def every_kernel(device):
    """Results that all the kernels have a part in."""
    lattice = miura(8)
    dynamics = moving(device, [lattice])
    dynamics.advance(1.0, 0.5, steps=5)
    dynamics.start_settling(0, DRIVE)
    dynamics.settle(np.array([True]))
    euler = Dynamics(device, [lattice], [dynamics.state(0)], DRIVE, "euler")
    euler.advance(1.0, 0.5, steps=2)
    relaxed = Equilibrium(device, lattice).relax(State.at_rest(lattice), Drive(0.2, 30.0), 1e-3, 1)
    statics = Statics(device, lattice)
    solver, point = IterativeSolver(statics), statics.start(relaxed.state, DRIVE)
    solver.linearise(point, exact=True)
    solver.shift(np.full(len(lattice.masses), 100 * lattice.stiffness))
    step = solver.solve(point.gradient)[:, :3]
    return np.stack([dynamics.positions(0), euler.positions(0), relaxed.state.positions, step])


def test_the_order_of_threads_and_blocks_changes_nothing(install_driver):
    driver = install_driver()
    forwards = every_kernel(loader.shared_gpu())
    assert {name for name, _ in driver.launches} == set(compiler.SIGNATURES) - {"assemble_hessian"}
    assert max(blocks for _, blocks in driver.launches) > 1
    driver.backwards = True
    assert np.array_equal(every_kernel(loader.shared_gpu()), forwards)


def test_slots_spill_to_device_memory_where_shared_memory_is_too_small(install_driver):
    install_driver(shared_bytes=1024)
    lattice, results = miura(2), []
    for device in (loader.shared_gpu(), Cpu()):
        dynamics = moving(device, [lattice])
        dynamics.advance(1.0, 0.5, steps=20)
        results.append(dynamics.state(0).velocities)
    assert results[0] == pytest.approx(results[1], abs=1e-4 * np.abs(results[1]).max())


def test_a_step_is_one_launch_for_all_bodies_and_the_arrays_stay_on_the_device(install_driver):
    driver = install_driver(multiprocessors=1)
    lattices = [miura(10), miura(2), miura(8)]
    dynamics = moving(loader.shared_gpu(), lattices)
    driver.launches, driver.bytes_up, driver.bytes_down = [], 0, 0
    dynamics.advance(1.0, 0.5)
    assert [name for name, _ in driver.launches].count("verlet_step") == BURST
    assert len(driver.launches) < BURST + 5
    for body in range(3):
        dynamics.start_settling(body, DRIVE)
    dynamics.settle(np.ones(3, bool))
    one_array = 16 * sum(len(each.masses) for each in lattices)
    assert driver.bytes_up + driver.bytes_down < one_array


def test_a_kernel_is_compiled_once_for_each_set_of_terms(install_driver, monkeypatch):
    install_driver()
    compiled, real = [], compiler.compile_to_fit
    monkeypatch.setattr(compiler, "compile_to_fit", lambda *given: compiled.append(given[1]) or real(*given))
    paper = miura(2)
    for lattice in (paper, miura(3), replace(paper, terms=paper.terms[:1])):
        moving(loader.shared_gpu(), [lattice])
    assert [each.terms for each in compiled if each.kernel == "verlet_step"] == [
        ("LinearSpring", "Membrane", "Bundle"),
        ("LinearSpring",),
    ]
    assert [each.terms for each in compiled if each.kernel == "survey"] == [()]


def test_memory_is_given_back(install_driver):
    driver = install_driver()
    creaselab.fold(creaselab.generate("kite-base"), 20, backend="cuda", refine=0)
    assert driver.launches
    assert not driver.allocations


class BrokenImport:
    """PyCUDA as it is without a driver: installed, but its extension can't be loaded."""

    def __getattr__(self, name):
        if name == "driver":
            raise ImportError("libcuda.so.1: cannot open shared object file")
        raise AttributeError(name)


@pytest.fixture(params=["no PyCUDA", "no driver", "no device", "no memory", "no compiler", "bad source"])
def fault(request, install_driver, monkeypatch):
    """Breaks the GPU in one way, and gives words of the cause and of the cure."""
    match request.param:
        case "no PyCUDA":
            install_driver()
            monkeypatch.setitem(sys.modules, "pycuda", None)
            return "PyCUDA is not installed", "`cuda` extra"
        case "no driver":
            install_driver()
            monkeypatch.setitem(sys.modules, "pycuda", BrokenImport())
            return "libcuda.so.1", "install or update"
        case "no device":
            install_driver(devices=0)
            return "no CUDA-capable device", "nvidia-smi"
        case "no memory":
            install_driver(memory=1000)
            return "too little free memory", "smaller lattice"
        case "no compiler":
            install_driver()
            monkeypatch.setattr(compiler, "compilers", lambda: iter(()))
            return "no CUDA compiler", "`cuda` extra"
    real = request.getfixturevalue("real_compiler")
    install_driver()
    monkeypatch.setattr(compiler, "compilers", lambda: iter([real]))
    monkeypatch.setattr(compiler, "sources", lambda: {"gpu.cu": b"int broken = undeclared;\n"})
    return "undeclared", "supports this GPU"


def fold_command(tmp_path, backend):
    creaselab.save(creaselab.generate("kite-base"), tmp_path / "kite.fold")
    words = ["--solver", "dynamic", "--backend", backend, "--refine", "0", "--percent", "10", "--json"]
    return main(["fold", str(tmp_path / "kite.fold"), "-o", str(tmp_path / "out.obj"), *words])


def test_cuda_exits_2_with_the_cause_and_the_cure(fault, tmp_path, capsys):
    assert fold_command(tmp_path, "cuda") == 2
    out, err = capsys.readouterr()
    assert all(words in err for words in fault)
    assert (out, len(err.splitlines())) == ("", 1)
    assert not (tmp_path / "out.obj").exists()


def test_auto_says_so_and_uses_the_cpu(fault, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(backends, "DYNAMIC_VERTICES_PER_THREAD", 0)
    assert fold_command(tmp_path, "auto") == 0
    out, err = capsys.readouterr()
    assert json.loads(out)["backend"] == "cpu"
    assert fault[0] in err


@pytest.mark.parametrize(
    ("solver", "vertices", "expected"),
    [
        ("dynamic", 500, "cpu"),
        ("dynamic", 10**6, "cuda"),
        ("equilibrium", 10**5, "cpu"),
        ("equilibrium", 10**6, "cuda"),
    ],
)
def test_auto_takes_the_gpu_only_where_it_gains(install_driver, solver, vertices, expected):
    driver = install_driver()
    assert backends.run_on("auto", solver, vertices, lambda device: device.name) == (expected, expected, "")
    assert driver.initialised == (expected == "cuda")


def test_doctor_names_the_gpu_or_what_is_missing(install_driver, capsys):
    install_driver()
    assert main(["doctor", "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["backends"], facts["cuda"]["architecture"]) == (["cpu", "cuda"], "sm_90")
    install_driver(devices=0)
    assert main(["doctor"]) == 0
    assert "nvidia-smi" in capsys.readouterr().out
