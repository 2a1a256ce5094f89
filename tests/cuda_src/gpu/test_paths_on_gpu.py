"""A load path on the GPU against the CPU's. This runs on hardware too."""

import os

import pytest

from structures import path_of, von_mises

on_hardware = pytest.mark.skipif(not os.environ.get("CREASELAB_TEST_GPU"), reason="too long for the emulator")


@pytest.mark.parametrize(
    ("kind", "end"), [("force", 0.002), pytest.param("displacement", 0.3, marks=on_hardware)]
)
def test_a_path_agrees_with_the_cpu(quick_gpu, kind, end):
    """The displacement is past the peak of the force, where the Hessian is indefinite."""
    lattice, loading = von_mises(2.0)
    expected, got = (
        path_of(lattice, loading, kind, end, steps=1, device=each)[-1] for each in (None, quick_gpu)
    )
    assert (got.stiffness < 0) == (kind == "displacement")
    assert got.state.positions == pytest.approx(expected.state.positions, abs=1e-7)
    assert (got.force, got.energy) == pytest.approx((expected.force, expected.energy), rel=1e-5)
