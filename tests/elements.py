"""A term's derivatives as dense arrays, and their check by finite differences."""

from typing import NamedTuple

import numpy as np

from creaselab_kernels.cpu import Cpu
from creaselab_lattice.engine.direct import DirectSolver
from creaselab_lattice.engine.statics import Statics
from creaselab_lattice.lattice import Drive, Lattice, State

FOLDED = Drive(1.0)


def sparse_hessian(statics, point, exact=True):
    solver = DirectSolver(statics, statics.device)
    solver.linearise(point, exact=exact)
    return solver.matrix()


class Derivatives(NamedTuple):
    energy: float
    gradient: np.ndarray
    exact: np.ndarray
    solvers: np.ndarray


def lattice_of(points, *terms):
    return Lattice(points, np.ones(len(points)), np.zeros(len(points), bool), terms, 1.0)


def derivatives(lattice, positions, drive=FOLDED):
    statics = Statics(Cpu(), lattice)
    point = statics.start(State(positions, 0 * positions, 0 * lattice.target_angles), drive)
    hessians = (sparse_hessian(statics, point, exact).toarray() for exact in (True, False))
    return Derivatives(point.energy, point.gradient[:, :3].ravel(), *hessians)


def assert_matches_differences(lattice, positions, drive=FOLDED, step=1e-6, build=None):
    statics = Statics(Cpu(build=build), lattice)
    point = statics.start(State(positions, 0 * positions, 0 * lattice.target_angles), drive)
    slopes, curvatures = [], []
    for vertex, axis in np.ndindex(positions.shape):
        nudge = np.zeros_like(point.positions)
        nudge[vertex, axis] = step
        after, before = (statics.evaluate(drive, point.positions + s * nudge, point.angles) for s in (1, -1))
        slopes.append((after.energy - before.energy) / (2 * step))
        curvatures.append((after.gradient - before.gradient)[:, :3].ravel() / (2 * step))
    hessian = sparse_hessian(statics, point).toarray()
    # An unstressed element has no gradient, so its error is weighed against that of a unit motion.
    scale = abs(np.array(slopes) if point.energy > 1e-25 else hessian).max()
    assert abs(point.gradient[:, :3].ravel() - slopes).max() < 1e-7 * scale
    assert abs(hessian - curvatures).max() < 1e-7 * abs(hessian).max()
