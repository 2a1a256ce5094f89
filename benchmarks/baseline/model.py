"""Compiles model.cpp on demand and runs it. Times are CPU seconds of the stepping alone."""

from __future__ import annotations

import ctypes
import functools
import os
import shlex
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from baseline.lattice import bare_lattice
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats
from creaselab_mesh.pattern import Pattern

STEP_LIMIT = 100_000


@dataclass(frozen=True, eq=False)
class Run:
    seconds: float
    steps: int
    settled: bool
    """No vertex moved over 1e-4 of the sheet's radius in 100 steps, three times running."""
    positions: Floats
    """(N, 3) in the unit of `mesh.points`. Not finite if the run blew up."""
    mesh: Triangulation


class _Problem(ctypes.Structure):
    _fields_ = (
        *((f"{name}_count", ctypes.c_int32) for name in ("vertex", "edge", "triangle", "hinge")),
        *((name, ctypes.c_void_p) for name in ("positions", "edges", "triangles", "hinges", "targets")),
        *((name, ctypes.c_int32) for name in ("step_limit", "stop_when_settled", "steps", "settled")),
        ("cpu_seconds", ctypes.c_double),
    )


def settle(pattern: Pattern, percent: float, step_limit: int = STEP_LIMIT) -> Run:
    """Folds a pattern on the baseline's own lattice, until it settles or reaches the limit."""
    return simulate(bare_lattice(pattern), percent, step_limit, stop_when_settled=True)


def step_seconds(mesh: Triangulation, steps: int, percent: float = 60) -> float:
    """The mean cost of one step on the given lattice, over its first `steps` steps."""
    return simulate(mesh, percent, steps, stop_when_settled=False).seconds / steps


def simulate(mesh: Triangulation, percent: float, step_limit: int, *, stop_when_settled: bool) -> Run:
    radius = np.hypot(*mesh.points.T).max()
    positions = np.ascontiguousarray(np.pad(mesh.points / radius, ((0, 0), (0, 1))))
    sprung = (mesh.edge_triangles[:, 1] >= 0) & (mesh.assignments != "U")
    ends, sides = mesh.edges[sprung], mesh.edge_triangles[sprung]
    tips = mesh.triangles[sides].sum(axis=2) - ends.sum(axis=1, keepdims=True)
    for indices in (mesh.edges, mesh.triangles, tips):
        if ((indices < 0) | (indices >= len(positions))).any():
            raise ValueError("the lattice names a vertex that it does not have")
    tables = [
        np.ascontiguousarray(table, np.int32)
        for table in (mesh.edges, mesh.triangles, np.hstack([ends, tips, sides]))
    ]
    targets = mesh.angles[sprung] * (percent / 100)
    problem = _Problem(
        *(len(array) for array in (positions, *tables)),
        *(array.ctypes.data for array in (positions, *tables, targets)),
        step_limit,
        stop_when_settled,
    )
    _library().simulate(ctypes.byref(problem))
    return Run(problem.cpu_seconds, problem.steps, bool(problem.settled), positions * radius, mesh)


@functools.cache
def _library() -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        compiler = shlex.split(os.environ.get("CXX", "c++"))
        source, built = Path(__file__).with_suffix(".cpp"), Path(folder) / "baseline.so"
        subprocess.run([*compiler, "-std=c++17", "-O3", "-shared", "-fPIC", source, "-o", built], check=True)
        return ctypes.CDLL(str(built))
