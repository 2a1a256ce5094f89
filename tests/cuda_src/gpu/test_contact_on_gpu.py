"""Contact on the GPU, where its springs are a term, against the CPU's. This runs on hardware too."""

from dataclasses import replace

import numpy as np
import pytest

from creaselab_kernels.cpu import Cpu
from creaselab_lattice.contact.sheets import paper_contact
from creaselab_lattice.folding.following import flat_frame
from creaselab_lattice.folding.sheet import Sheet
from creaselab_lattice.lattice import Drive
from creaselab_lattice.material import MATERIALS
from creaselab_lattice.measure import count_crossings, fold_angles_towards
from creaselab_lattice.solvers.guarded import GuardedEquilibrium
from creaselab_mesh.pattern import find_pairs
from sheets import fold_pleats, pleats


def test_a_crease_that_thickness_stops_agrees_with_the_cpu(quick_gpu):
    mesh = pleats([180], rows=1)
    sheet, start = Sheet.of(mesh, next(iter(MATERIALS.values()))), fold_pleats(mesh, [178])
    angles = fold_angles_towards(mesh, start, 1.0)[find_pairs(mesh.edges, sheet.lattice.hinge_ends)]
    state, contact = replace(flat_frame(sheet).state, positions=start, angles=angles), paper_contact(sheet)
    expected, got = (
        GuardedEquilibrium(device, sheet.lattice, paper_contact(sheet)).relax(
            state, Drive(1.0, 8.0), 1e-3, 20
        )
        for device in (Cpu(), quick_gpu)
    )
    assert got.converged
    assert count_crossings(mesh, got.state.positions) == 0
    gaps = [contact.touches(each.state.positions).gaps.min() for each in (expected, got)]
    assert gaps[1] == pytest.approx(gaps[0], rel=0.02)
    assert np.degrees(got.state.angles) == pytest.approx(np.degrees(expected.state.angles), abs=0.01)
