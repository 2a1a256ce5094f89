"""Checks and times the CUDA back end on a real GPU. benchmarks/gpu/check runs this."""

from __future__ import annotations

import argparse
import math
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import creaselab
from creaselab.folding import sheet_of
from creaselab_kernels.cpu import Cpu
from creaselab_kernels.cuda.gpu import Gpu, shared_gpu
from creaselab_kernels.device import BackendError, Device
from creaselab_kernels.layout import TERMS
from creaselab_lattice.lattice import Drive, Lattice, State
from creaselab_lattice.solvers.dynamics import Dynamics

TESTS = Path(__file__).parent.parent / "tests" / "cuda_src" / "gpu"
PARITY = TESTS / "test_parity.py", *sorted(TESTS.glob("test_*_on_gpu.py"))
SANITIZERS = ("memcheck", "racecheck", "synccheck")
SANITIZED = "each_term or each_method or conjugate"
SHORTEST_TIMING, LONGEST_TEST, LONGEST_FOLD = 0.5, 180, 5
"""Seconds. A solver is tried on no larger sheet once a fold has taken the last."""

Row = tuple[str, str, str, bool | None]
"""What, the result, the target, and whether it was met."""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vertices", type=int, default=1_000_000, help="of the large lattice")
    parser.add_argument("--only", choices=["tests", "speed", "folds"])
    arguments = parser.parse_args()
    try:
        gpu = shared_gpu()
    except BackendError as error:
        print(error, file=sys.stderr)
        return 2
    print(f"{gpu.model}, {gpu.architecture}, {gpu.bytes_per_second / 1e9:.0f} GB/s at peak, {gpu.compiler}")
    parts = {"tests": tests(), "speed": speeds(gpu, arguments.vertices), "folds": folds(arguments.vertices)}
    missed = False
    for name, rows in parts.items():
        for what, result, target, met in rows if arguments.only in (name, None) else ():
            print(f"{what:<52}{result:>22}  {target:<18}{'' if met is None else 'ok' if met else 'MISSED'}")
            missed |= met is False
    return int(missed)


def tests() -> Iterator[Row]:
    """Side by side, since they time nothing."""
    pytest = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *map(str, PARITY)]
    commands = {"Parity with the CPU": pytest}
    for tool in SANITIZERS:
        sanitizer = ["compute-sanitizer", f"--tool={tool}", "--error-exitcode=1"]
        commands[f"compute-sanitizer {tool}"] = [*sanitizer, *pytest, "-k", SANITIZED]
    with ThreadPoolExecutor(len(commands)) as pool:
        yield from pool.map(passes, commands, commands.values())


def passes(what: str, command: list[str]) -> Row:
    if not shutil.which(command[0]):
        return what, "not installed", "no fault", False
    environment = {**os.environ, "CREASELAB_TEST_GPU": "1"}
    try:
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=LONGEST_TEST)
    except subprocess.TimeoutExpired:
        return what, f"not done in {LONGEST_TEST} s", "no fault", False
    if done.returncode:
        print((done.stdout + done.stderr)[-2000:], file=sys.stderr)
        return what, "failed", "no fault", False
    return what, " ".join(re.findall(r"\d+ passed", done.stdout)), "no fault", True


def speeds(gpu: Gpu, vertices: int) -> Iterator[Row]:
    small, large = miura(1000), miura(vertices)
    size, rate = len(small.masses), 1 / step_seconds(gpu, [small])
    yield f"Steps a second, {size:,} vertices", f"{rate:,.0f}", "at least 60,000", rate >= 60_000
    sharing = len(sweep := [small] * max(2, vertices // 10_000)) / step_seconds(gpu, sweep) / rate
    yield f"  {len(sweep)} in shared launches, against one by one", f"{sharing:.1f} times", "", None

    step, floor = step_seconds(gpu, [large]), least_bytes(large) / gpu.bytes_per_second
    gain = step_seconds(Cpu(2), [large]) / step
    yield f"A step, {len(large.masses):,} vertices", f"{step * 1e6:,.0f} us", "", None
    what = f"  over the floor of {least_bytes(large) / len(large.masses):.0f} bytes a vertex"
    yield what, f"{step / floor:.2f} times", "at most 2", step <= 2 * floor
    yield "  faster than two CPU cores", f"{gain:.0f} times", "at least 100", gain >= 100


def folds(most_vertices: int) -> Iterator[Row]:
    """Whole folds of growing sheets, which show where `auto` should change over."""
    for solver in ("dynamic", "equilibrium"):
        creaselab.fold(miura_design(100), 95, solver=solver, backend="cuda")  # compiles
        vertices, seconds = 1000, 0.0
        while vertices <= most_vertices and seconds < LONGEST_FOLD:
            design = miura_design(vertices)
            cuda, cpu = (
                creaselab.fold(design, 95, solver=solver, backend=each).report for each in ("cuda", "cpu")
            )
            what = f"Whole {solver} fold, {cpu.vertices:,} vertices, CPU / GPU"
            yield what, f"{cpu.solve_seconds:.2f} s / {cuda.solve_seconds:.2f} s", "converges", cuda.converged
            vertices, seconds = 3 * vertices, max(cpu.solve_seconds, cuda.solve_seconds)


def miura_design(vertices: int) -> creaselab.Design:
    cells = max(1, round(math.sqrt(vertices)) - 1)
    return creaselab.generate("miura", cells=(cells, cells))


def miura(vertices: int) -> Lattice:
    return sheet_of(miura_design(vertices), 0, "triangle").lattice


def step_seconds(device: Device, lattices: Sequence[Lattice]) -> float:
    """Verlet with damping. Each burst ends with a read, which waits for the device."""
    dynamics = Dynamics(device, lattices, [State.at_rest(each) for each in lattices], Drive(0.0, 3.0))
    steps, seconds = 2, 0.0
    while seconds < SHORTEST_TIMING:
        steps *= 4
        began = time.perf_counter()
        dynamics.advance(10 / dynamics.slow_rates + dynamics.times, 0.5, steps)
        seconds = time.perf_counter() - began
    if dynamics.blown_up.any():
        raise RuntimeError("the motion blew up, so its timing means nothing")
    return seconds / steps


def least_bytes(lattice: Lattice) -> int:
    """In float32: each table read, and each position, velocity, force and angle read and written, once."""
    total = 3 * 2 * 16 * len(lattice.masses)
    for term in lattice.terms:
        columns = (*term.columns, term.softness)
        total += sum(column.nbytes // (2 if column.dtype == np.float64 else 1) for column in columns)
        total += 2 * 4 * len(term.stencil) * TERMS[term.kernel].unwraps
    return total


if __name__ == "__main__":
    sys.exit(main())
