"""Scenes against closed forms. The scenes themselves are in benchmarks/validation.py."""

import pytest

import validation


def assert_within(checks, allowed):
    checks = list(checks)
    assert checks
    assert [check for check in checks if not check.error <= allowed] == []


@pytest.mark.parametrize("tilt", validation.MIURA)
def test_miura(tilt):
    assert_within(validation.miura(tilt), 0.01)


def test_waterbomb_base():
    assert_within(validation.waterbomb(), 0.01)


@pytest.mark.parametrize("height", [1.5, 1])
def test_kresling_truss(height):
    assert_within(validation.kresling(height), 0.01)


@pytest.mark.parametrize("mesh_angle", [0, 90])
@pytest.mark.parametrize("case", [validation.tip_loaded, validation.own_weight])
def test_cantilever(case, mesh_angle):
    assert_within(case(mesh_angle), 0.02)
