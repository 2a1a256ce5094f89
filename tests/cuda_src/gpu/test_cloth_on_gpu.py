"""Cloth on the GPU against the CPU's. This runs on hardware too."""

import pytest

from cloth_scenes import swatch
from creaselab.scenes.cloth.building import cloth_of
from creaselab.scenes.structure import Structure
from creaselab_kernels.cpu import Cpu
from creaselab_lattice.cloth.stepping import Stepper


def test_a_step_onto_an_obstacle_agrees_with_the_cpu(quick_gpu):
    ball = {"sphere": 0.03, "position": [0, 0, -0.0305]}
    scene = swatch(body={"mesh_size": 0.1, "fabric": {"stretch": 1}}, obstacles=[ball], wind={})
    cloth, start, _ = cloth_of(Structure.of(scene))
    expected, got = (
        Stepper(each, cloth).frame(start, 0.01, 1).sheet.positions for each in (Cpu(), quick_gpu)
    )
    assert expected[:, 2].mean() > -0.0008, "the ball must hold it back"
    assert got == pytest.approx(expected, abs=2e-6)
