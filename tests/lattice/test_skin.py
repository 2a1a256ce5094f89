from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial.transform import Rotation

from creaselab_kernels.cpu import Cpu
from creaselab_lattice.engine.statics import Statics
from creaselab_lattice.lattice import Drive, State
from creaselab_lattice.skin.bones import skin_on_joints
from creaselab_lattice.skin.quaternions import matrices_of, quaternions_of, since
from creaselab_lattice.skin.settings import Settings, flex_at
from creaselab_lattice.skin.skeleton import Skeleton
from creaselab_lattice.skin.skin import Pose
from creaselab_lattice.skin.solver import SkinSolver
from creaselab_lattice.skin.surface import Surface
from rigged import BEND, TWIST, cylinder, volume

DEFAULTS = Settings.default(2)


def two_bones(points, triangles, upper):
    joints = np.array([(0, 0, 0), (0, points[:, 1].max() / 2, 0)])
    return skin_on_joints(
        points, triangles, csr_array(np.column_stack([1 - upper, upper])), joints, np.array([-1, 0])
    )


def limb(**shape):
    return two_bones(*cylinder(**shape))


def posed(skin, turn=(0, 0, 0), whole=None):
    rotation, elbow = Rotation.from_rotvec(turn).as_matrix(), skin.heads[1]
    transforms = np.array([np.eye(3, 4), np.column_stack([rotation, elbow - rotation @ elbow])])
    if whole is not None:
        transforms = whole[:, :3] @ transforms
        transforms[:, :, 3] += whole[:, 3]
    return Pose(transforms)


def solved(skin, pose, iterations=200, settings=DEFAULTS, **options):
    solver = SkinSolver(Cpu(1), skin, settings, **options)
    solver.set_pose(pose, afresh=True)
    solver.advance(iterations)
    return solver


def forces(solver):
    lattice = solver.lattice()
    return Statics(Cpu(1), lattice).start(State.at_rest(lattice), Drive(0.0)).gradient


def motion(scale=1.0):
    return np.column_stack([Rotation.from_rotvec((1, -2, 0.5)).as_matrix() * scale, (3000, -40, 5)])


def farthest(a, b):
    return np.linalg.norm(a - b, axis=1).max()


@pytest.mark.parametrize("whole", [np.eye(3, 4), motion(), motion(0.01), motion(-1.0), motion((1, 2, 3))])
def test_the_bind_pose_and_rigid_motion_feel_no_force(whole):
    skin = limb()
    pose = posed(skin, whole=whole)
    assert abs(forces(solved(skin, pose, 0))).max() < 1e-10
    assert abs(forces(solved(skin, posed(skin, BEND, whole), 0))).max() > 1e-3
    expected = skin.points @ whole[:, :3].T + whole[:, 3]
    assert farthest(solved(skin, pose, 500).positions(), expected) < 1e-5 * np.ptp(expected, axis=0).max()


def test_a_bend_is_the_same_wherever_it_is_and_at_any_size():
    skin = limb()
    plain = solved(skin, posed(skin, BEND)).positions()
    for whole in motion(1e-3), motion(-50.0):
        moved = solved(skin, posed(skin, BEND, whole)).positions()
        assert farthest(np.linalg.solve(whole[:, :3], (moved - whole[:, 3]).T).T, plain) < 1e-4


@pytest.mark.parametrize("turn", [BEND, TWIST])
@pytest.mark.parametrize(
    "shape",
    [
        {},
        {"blend": 0.01},
        {"blend": 0.01, "radius": 0.4, "along": 11},
        {"blend": 8, "smooth": False},
        {"around": 6, "along": 4, "blend": 4},
        {"radius": 0.1, "around": 12, "along": 21},
        {"radius": 2, "length": 4, "blend": 1, "around": 32, "along": 16},
        {"around": 48, "along": 48, "seam": True},
    ],
)
def test_at_most_a_third_of_the_lost_volume_remains(shape, turn):
    skin = limb(**shape)
    pose = posed(skin, turn)
    shapes = skin.points, skin.skinned(pose), solved(skin, pose).positions()
    whole, plain, sprung = (volume(points, skin.triangles) for points in shapes)
    assert plain < 0.99 * whole
    assert abs(whole - sprung) < (whole - plain) / 3


def test_the_springs_alone_keep_a_twisted_limb_round_and_twisted():
    skin = limb()
    pose = posed(skin, TWIST)
    plain, sprung = skin.skinned(pose)[:-2], solved(skin, pose, swell=False).positions()[:-2]
    assert np.hypot(*plain[:, ::2].T).min() < 0.3
    assert np.hypot(*sprung[:, ::2].T) == pytest.approx(1, abs=0.1)
    assert farthest(sprung[-16:], plain[-16:]) < 0.01


@pytest.mark.parametrize("turn", [BEND, TWIST])
def test_nothing_drifts(turn):
    skin = limb()
    solver = solved(skin, posed(skin, turn), 500)
    early = solver.positions()
    assert abs(forces(solver)).max() < 1e-4  # So the fast columns are those of the lattice.
    solver.advance(9500)
    assert farthest(solver.positions(), early) < 1e-3 * skin.size


def skews(flex, torque):
    """How far each ring of the unbent cylinder has strayed, when the torsion's rest angle is zero."""
    skin = limb()
    positions = solved(skin, posed(skin), 3000, Settings((flex,) * 2, (torque,) * 2, "zero")).positions()
    return np.linalg.norm(positions - skin.points, axis=1)[:-2].reshape(-1, 16).max(axis=1)


def test_a_zero_rest_angle_skews_the_mesh_and_each_cure_reduces_that():
    uncured, by_flex, by_torque, by_both = (skews(f, k) for k in (0, 0.1) for f in ("flat", "u"))
    assert min(uncured[0], uncured[-1]) > max(0.2, 0.9 * uncured.max(), 2 * uncured[16])
    assert max(by_flex.max(), by_torque.max()) < uncured.max() / 2
    assert by_both.mean() < min(by_flex.mean(), by_torque.mean())
    assert skews("flat", 1).max() < by_torque.max() / 2


def test_flex_shapes():
    t = np.linspace(0, 1, 5)
    expected = {
        "u": [1, 0.25, 0, 0.25, 1],
        "rise": t,
        "fall": 1 - t,
        "flat": [1] * 5,
        (0.2, 1, 0): [0.2, 0.6, 1, 0.5, 0],
    }
    for flex, values in expected.items():
        assert flex_at(flex, t) == pytest.approx(values)


def test_flex_zero_holds_a_vertex_and_less_flex_moves_it_less():
    skin = limb(blend=4)
    pose = posed(skin, TWIST)

    def moves(*flexes):
        positions = solved(skin, pose, 300, replace(DEFAULTS, flexes=flexes)).positions()
        return np.linalg.norm(positions - skin.skinned(pose), axis=1)

    none, some, most, whole = (moves((flex,), (flex,)).max() for flex in (0, 0.2, 0.7, 1))
    assert none < 1e-12
    assert 0.01 < some < most < whole
    by_u, heights = moves("u", "u"), skin.points[:, 1]
    assert by_u[np.isin(heights, (2, 6))].max() < 1e-12
    assert by_u[heights == 4].min() > 0.3
    by_bone = moves((0,), "flat")
    assert by_bone[heights <= 2].max() < 1e-12 < 0.1 < by_bone[heights == 5].min()


def test_more_bone_torque_keeps_the_skin_nearer_its_bones():
    skin = limb(blend=0.5)
    pose, beside = posed(skin, BEND), skin.points[:, 1] == 4.5
    loose, firm = (solved(skin, pose, 300, replace(DEFAULTS, torques=(k, k)), swell=False) for k in (0.1, 1))
    plain = skin.skinned(pose)[beside]
    assert farthest(firm.positions()[beside], plain) < farthest(loose.positions()[beside], plain) / 2


def test_the_solver_follows_a_moving_pose_to_the_same_shape():
    skin = limb()
    solver = SkinSolver(Cpu(1), skin, DEFAULTS)
    for share in np.minimum(np.arange(40) / 20, 1):
        solver.set_pose(pose := posed(skin, share * np.array(BEND), motion()))
        solver.advance()
    assert farthest(solver.positions(), solved(skin, pose).positions()) < 1e-3 * skin.size
    before = solver.positions()
    solver.set_pose(posed(skin, BEND))
    assert farthest(solver.positions() @ motion()[:, :3].T + motion()[:, 3], before) < 1e-9


@pytest.mark.parametrize("turn", [BEND, (np.pi / 2, 0, 0), (0, np.pi, 0), (0, 0, np.pi)])
@pytest.mark.parametrize("settings", [DEFAULTS, Settings(((0.0,), "u"), (0, 0), "zero")])
def test_bones_inside_a_flat_sheet_and_collapsed_joints_stay_finite(turn, settings):
    """The sheet's middle column has scale vectors of no length, and the others are all parallel."""
    y, x = np.mgrid[0:8:17j, -1:1:5j].reshape(2, -1)
    a = np.arange(80).reshape(16, 5)[:, :4].ravel()
    triangles = np.hstack([[a, a + 1, a + 6], [a, a + 6, a + 5]]).T
    sheet = two_bones(np.column_stack([x, y, 0 * x]), triangles, np.clip((y - 3) / 2, 0, 1))
    for skin in sheet, limb():
        pose = posed(skin, turn)
        assert farthest(solved(skin, pose, 300, settings).positions(), skin.skinned(pose)) < 2.5
    on_bone = x == 0
    pose = posed(sheet, turn)
    assert (
        farthest(solved(sheet, pose, 300, settings).positions()[on_bone], sheet.skinned(pose)[on_bone]) < 0.2
    )


def test_a_seam_moves_as_one_but_vertices_on_other_bones_part():
    skin, whole = limb(seam=True), limb()
    rings = solved(skin, posed(skin, TWIST)).positions()[:-2].reshape(-1, 17, 3)
    assert np.array_equal(rings[:, 0], rings[:, -1])
    assert farthest(rings[:, :-1].reshape(-1, 3), solved(whole, posed(whole, TWIST)).positions()[:-2]) < 1e-4
    points, triangles, _ = cylinder()
    twins = two_bones(
        np.vstack([points] * 2),
        np.vstack([triangles, triangles + len(points)]),
        np.repeat([0.0, 1], len(points)),
    )
    pose = posed(twins, BEND)
    assert farthest(solved(twins, pose).positions(), twins.skinned(pose)) < 1e-4


def test_an_open_tube_has_the_volume_of_a_capped_one():
    points, triangles, _ = cylinder()
    moved = points @ motion()[:, :3].T + 5
    assert Surface(points[:-2], triangles[:-32]).volumes(moved[:-2]) == pytest.approx(
        [volume(points, triangles)]
    )


def test_turns_made_by_hand_are_those_of_a_walk_down_the_bones():
    random, parents = np.random.default_rng(2), np.array([3, 0, -1, 2, 1, 0, 4])
    heads, tails, turns, shifts = random.normal(size=(4, 7, 3))
    skeleton, turns = Skeleton.of(replace(limb(), heads=heads, tails=tails, parents=parents)), 40 * turns
    under = np.tile(np.eye(4), (7, 1, 1))
    under[:, :3, :3], under[:, :3, 3] = 2 * Rotation.from_rotvec(shifts[::-1]).as_matrix(), shifts

    def walked(bone):
        own, parent = np.eye(4), parents[bone]
        own[:3, :3] = Rotation.from_rotvec(skeleton.axes[bone] @ turns[bone], degrees=True).as_matrix()
        own[:3, 3] = heads[bone] - own[:3, :3] @ heads[bone]
        above = np.eye(4) if parent < 0 else walked(parent) @ np.linalg.inv(under[parent])
        return above @ under[bone] @ own

    animated, target = Pose(under[:, :3]), np.array([3.0, -1, 2])
    assert skeleton.posed(turns, animated).transforms == pytest.approx(
        np.array([walked(b)[:3] for b in range(7)])
    )
    turns[4] = skeleton.aimed(turns, 4, target, animated)
    head, tail = skeleton.joints(skeleton.posed(turns, animated))[4]
    assert (tail - head) / np.linalg.norm(tail - head) == pytest.approx(
        (target - head) / np.linalg.norm(target - head)
    )


def test_quaternions_agree_with_scipy():
    before, now = (Rotation.from_rotvec(each) for each in np.random.default_rng(0).normal(size=(2, 9, 3)))
    assert matrices_of(since(before.as_quat(), now.as_quat())) == pytest.approx(
        (now * before.inv()).as_matrix()
    )
    turns = Rotation.concatenate([now, Rotation.from_rotvec(np.pi * np.eye(4, 3))])
    assert abs(np.vecdot(quaternions_of(turns.as_matrix()), turns.as_quat())) == pytest.approx(1)
