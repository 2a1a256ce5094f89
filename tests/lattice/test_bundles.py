"""Motion regroups a sheet's elements. Statics does not, and so checks it."""

from dataclasses import replace

import numpy as np
import pytest

from creaselab_kernels import _cpu
from creaselab_kernels.cpu import Cpu
from creaselab_lattice.engine.bundles import BUNDLE, bundled, without
from creaselab_lattice.engine.motion import Motion
from creaselab_lattice.engine.statics import Statics
from creaselab_lattice.engine.tiles import merge_terms
from creaselab_lattice.lattice import Drive, Lattice
from lattices import miura_lattice, pinned_paper, shaken, with_terms

DRIVE = Drive(0.3, 5.0)


def counts(lattice):
    terms = bundled(*merge_terms([lattice], np.array([0])))[0]
    return {term.kernel: len(term.stencil) for term in terms if len(term.stencil)}


def with_gaps():
    lattice = miura_lattice(spacing=0.1)
    springs, triangles, *hinges = lattice.terms
    return with_terms(
        lattice, without(springs, np.arange(0, 99, 3)), without(triangles, np.arange(9)), *hinges
    )


def doubled():
    lattice = miura_lattice()
    return with_terms(lattice, *lattice.terms, *lattice.terms)


SHEETS = {
    "plain": lambda: miura_lattice(spacing=0.1),
    "face arms": lambda: pinned_paper(0.1)[0],
    "gaps": with_gaps,
    "doubled": doubled,
    "joined": lambda: Lattice.joined([miura_lattice(), pinned_paper(0.2)[0]]),
}


def after_a_step(lattice, state, build):
    """The forces, the angles and the survey."""
    motion, step = Motion(Cpu(build=build), [lattice], [state]), 1e-3
    controls = motion.controls
    controls["time_step"], controls["fraction"], controls["firmness"] = step, DRIVE.fraction, DRIVE.firmness
    controls["mass_kept"] = 1
    survey = motion.survey()
    motion.step("euler", 1)
    after = motion.state(0, 0)
    return lattice.masses[:, None] * (after.velocities - state.velocities) / step, after.angles, survey


def test_nearly_all_of_a_sheet_is_bundled():
    lattice = miura_lattice((12, 12), spacing=0.05)
    springs, triangles, hinges, _ = (len(term.stencil) for term in lattice.terms)
    found = counts(lattice)
    assert found.pop("Membrane", 0) < triangles / 20
    assert found == {BUNDLE: hinges, "LinearSpring": springs - hinges}


@pytest.mark.parametrize("build", _cpu.builds())
@pytest.mark.parametrize("sheet", SHEETS)
def test_bundles_have_the_energy_forces_and_angles_of_their_parts(sheet, build):
    lattice = SHEETS[sheet]()
    assert counts(lattice)[BUNDLE]
    state = shaken(lattice, 0.003)
    turns = np.random.default_rng(0).integers(-1, 2, len(state.angles))
    state = replace(state, angles=2 * np.pi * turns)
    statics = Statics(Cpu(), lattice)
    point = statics.start(state, DRIVE)
    forces, angles, survey = after_a_step(lattice, state, build)
    assert abs(forces + point.gradient[:, :3]).max() < 1e-4 * abs(forces).max()
    assert angles == pytest.approx(statics.state_at(point).angles, abs=1e-4)
    assert survey.energy == pytest.approx(point.stored, rel=1e-4)


def test_bundles_damp_as_their_parts_do():
    lattice = miura_lattice(spacing=0.1)
    state = shaken(lattice, 0.0, speed=1.0)
    together, _, survey = after_a_step(lattice, state, None)
    # With no membrane nothing is bundled, and on the flat sheet the membrane has no force.
    springs, _, *hinges = lattice.terms
    apart, _, plain_survey = after_a_step(with_terms(lattice, springs, *hinges), state, None)
    undamped = after_a_step(lattice, shaken(lattice, 0.0), None)[0]
    assert abs(together - apart).max() < 1e-3 * abs(together - undamped).max()
    assert survey.damping == pytest.approx(plain_survey.damping, rel=1e-5)


def test_a_bundled_column_is_not_silently_lost():
    lattice = miura_lattice()
    with pytest.raises(ValueError, match="bundled"):
        Motion(Cpu(), [lattice], [shaken(lattice)]).write_column(
            "LinearSpring", 1, lattice.terms[0].columns[1]
        )
