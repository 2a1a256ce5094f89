import numpy as np
import pytest

from creaselab_kernels import _cpu
from creaselab_kernels.cpu import Cpu
from creaselab_kernels.layout import TERMS
from creaselab_lattice.engine.motion import Motion
from creaselab_lattice.engine.statics import Statics
from creaselab_lattice.lattice import Drive, State
from creaselab_lattice.material import MATERIALS, Material
from creaselab_lattice.paper import paper_lattice
from creaselab_lattice.terms.arms import moment_arms
from creaselab_lattice.terms.gauges import gauge_forces
from drawings import box
from elements import assert_matches_differences, sparse_hessian
from lattices import PAPER, every_term, mesh_of, miura_lattice, pinned_paper, shaken, with_terms
from sheets import sheet
from shells import bent

DRIVE = Drive(0.4, 7.0)
REAL = Drive(0.0, 1e30)


def only(kernel):
    lattice = every_term()
    (term,) = (term for term in lattice.terms if term.kernel == kernel)
    assert len(term.stencil)
    return with_terms(lattice, term)


def point_of(lattice, state, drive=DRIVE, cpu=None):
    statics = Statics(cpu or Cpu(), lattice)
    return statics, statics.start(state, drive)


def dense_hessian(statics, point, exact):
    return sparse_hessian(statics, point, exact).toarray()


def assert_close(found, expected, share):
    assert abs(found - expected).max() < share * abs(expected).max()


@pytest.mark.parametrize("build", _cpu.builds())
@pytest.mark.parametrize("kernel", TERMS)
def test_derivatives_match_finite_differences(kernel, build):
    lattice = only(kernel)
    assert_matches_differences(lattice, shaken(lattice).positions, DRIVE, 1e-7, build)


@pytest.mark.parametrize("kernel", TERMS)
def test_the_solvers_hessian_is_never_indefinite_and_is_exact_without_stress(kernel):
    lattice = only(kernel)
    eigenvalues = np.linalg.eigvalsh(dense_hessian(*point_of(lattice, shaken(lattice)), exact=False))
    assert eigenvalues[0] > -1e-12 * eigenvalues[-1]
    at_rest = point_of(lattice, State.at_rest(lattice), Drive(0.0, 7.0))
    assert_close(dense_hessian(*at_rest, exact=False), dense_hessian(*at_rest, exact=True), 1e-10)


def spring_energies(term, x, flat):
    i, j = term.stencil.T
    length, rest = (np.linalg.norm(points[j] - points[i], axis=1) for points in (x, flat))
    return term.columns[0]["k"] * (length - rest) ** 2 / 2


def membrane_energies(term, x, flat):
    now, rest = (points[term.stencil[:, 1:]] - points[term.stencil[:, :1]] for points in (x, flat[:, :2]))
    a, b = np.linalg.svd(np.linalg.solve(rest, now), compute_uv=False).T
    bulk, shear = term.columns[0]["bulk"], term.columns[1][:, 3]
    return (bulk * np.log(a * b) ** 2 + shear * (a / b - b / a) ** 2 / 4) / 2


def hinge_energies(term, x, flat):
    springs, left, right, targets = term.columns
    tail, axis = x[springs["i"]], x[springs["j"]] - x[springs["i"]]
    axis /= np.linalg.norm(axis, axis=1, keepdims=True)
    arms = [(x[arm["a"]] + x[arm["b"]]) / 2 - tail for arm in (left, right)]
    onward, back = (arm - axis * np.vecdot(arm, axis)[:, None] for arm in arms)
    angles = np.arctan2(np.vecdot(np.cross(-back, onward), axis), np.vecdot(-back, onward))
    return springs["k"] * (angles - DRIVE.fraction * targets) ** 2 / 2


def anchor_energies(term, x, flat):
    triangles, weights, places = term.columns
    misses = np.einsum("nc,nck->nk", weights[:, :3], x[term.stencil]) - places[:, :3]
    return triangles["stiffness"] * (misses**2).sum(axis=1) / 2


def stitch_energies(term, x, flat):
    rows, rest, slack = term.columns
    lengths = np.linalg.norm(x[rows["i"]] - x[rows["j"]], axis=1)
    return rows["kappa"] * (lengths - rest - (1 - DRIVE.fraction) * slack) ** 2 / 2


def gauge_energies(term, x, flat):
    return (
        (gauge_forces(term, x) ** 2).sum(axis=1)
        / (term.columns[2][:, :3] ** 2).sum(axis=1)
        / term.columns[3]
        / 2
    )


def arap_energies(term, x, flat):
    solid = term.stencil.shape[1] == 4
    now, rest = (points[term.stencil[:, 1:]] - points[term.stencil[:, :1]] for points in (x, flat))
    deformations = np.linalg.solve(rest if solid else rest[..., :2], now)
    stretches = np.linalg.svd(deformations, compute_uv=False)
    if solid:
        stretches[:, 2] *= np.sign(np.linalg.det(deformations))
    stiffness = 1000 * abs(np.linalg.det(rest)) / 6 if solid else term.columns[0]["stiffness"]
    return stiffness * ((stretches - 1) ** 2).sum(axis=1) / 2


def plate_energies(term, x, flat):
    curvatures, at_rest = bent(term, x)
    return term.columns[0][:, 3] * ((curvatures - at_rest) ** 2).sum(axis=(1, 2)) / 2


def headings(x, attachments):
    vectors = x - attachments[:, :3]
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1), attachments[:, 3] / 2)[:, None]


def scale_vector_energies(term, x, flat):
    rows, attachments, directions, _ = term.columns
    x, flat, rests = x[rows["i"]], flat[rows["i"]], attachments[:, 3]
    stretches = np.linalg.norm(x - attachments[:, :3], axis=1) - rests
    chords = np.linalg.norm(headings(x, attachments) - directions[:, :3], axis=1)
    strays = np.linalg.norm(x - flat, axis=1)
    return (
        rows["length"] * stretches**2 + rows["torque"] * (rests * chords) ** 2 + rows["hold"] * strays**2
    ) / 2


def scale_pair_energies(term, x, flat):
    (rows, first, second, rests), (i, j) = term.columns, term.stencil.T
    length, rest = (np.linalg.norm(points[j] - points[i], axis=1) for points in (x, flat))
    stretches = np.where(length > rest, length - rest, rests[:, 3] * (length**2 - rest**2) / (2 * rest))
    now, bind = (
        np.hypot(np.linalg.norm(headings(points[i], first) - headings(points[j], second), axis=1), 0.01)
        for points in (x, flat)
    )
    arms = np.minimum(first[:, 3], second[:, 3])
    return (rows["length"] * stretches**2 + rows["torsion"] * (arms * (now - bind)) ** 2) / 2


def touch_energies(term, x, flat):
    (weights, stiffness), (normals, grips), (places, creep) = (
        np.hsplit(each, [3]) for each in term.columns[1:]
    )
    offsets = np.einsum("nc,nck->nk", weights, x[term.stencil]) - places
    depths, slips = -np.vecdot(offsets, normals), np.linalg.norm(np.cross(offsets, normals), axis=1)
    assert depths.min() < 0 < depths.max()
    rubbing = grips[:, 0] * (np.hypot(slips, creep[:, 0]) - creep[:, 0])
    return stiffness[:, 0] * depths.clip(0) ** 2 / 2 + rubbing


FORMULAS = {
    "Touch": touch_energies,
    "ScaleVector": scale_vector_energies,
    "ScalePair": scale_pair_energies,
    "NarrowPlate": plate_energies,
    "WidePlate": plate_energies,
    "Stitch": stitch_energies,
    "Gauge": gauge_energies,
    "ArapTriangle": arap_energies,
    "ArapTetrahedron": arap_energies,
    "Anchor": anchor_energies,
    "LinearSpring": spring_energies,
    "Membrane": membrane_energies,
    "VertexArmSpring": hinge_energies,
    "EdgeArmSpring": hinge_energies,
}


@pytest.mark.parametrize("kernel", TERMS)
def test_energy_matches_a_plain_formula(kernel):
    lattice = only(kernel)
    state, (term,) = shaken(lattice), lattice.terms
    energies = FORMULAS[kernel](term, state.positions, lattice.rest_positions)
    expected = np.minimum(1, DRIVE.firmness * term.softness) @ energies
    assert point_of(lattice, state)[1].energy == pytest.approx(expected, rel=1e-11)


def step_forces(lattice, state, build=None):
    """What one step of the float32 kernels did to each vertex's momentum, over the step's length."""
    motion, step = Motion(Cpu(build=build), [lattice], [state]), 1e-3
    motion.controls["time_step"] = step
    motion.controls["fraction"], motion.controls["firmness"] = DRIVE.fraction, DRIVE.firmness
    motion.step("euler", 1)
    return lattice.masses[:, None] * (motion.state(0, 0).velocities - state.velocities) / step


@pytest.mark.parametrize(
    "kernel",
    [kernel for kernel in TERMS if kernel not in ("Anchor", "Gauge", "Touch", "ScaleVector", "ScalePair")],
)
def test_forces_and_torques_sum_to_zero_with_damping(kernel):
    lattice = only(kernel)
    state = shaken(lattice, speed=100.0)
    elastic, whole = -point_of(lattice, state)[1].gradient[:, :3], step_forces(lattice, state)
    for forces, share in ((elastic, 1e-13), (whole, 1e-5)):
        torques = np.cross(state.positions, forces)
        assert abs(forces.sum(axis=0)).max() < share * abs(forces).sum()
        assert abs(torques.sum(axis=0)).max() < share * abs(torques).sum()
    if "d" in (lattice.terms[0].columns[0].dtype.names or ()):
        damping = whole - elastic
        assert abs(damping).max() > 0.01 * abs(whole).max()
        assert np.vdot(damping, state.velocities) < 0


@pytest.mark.parametrize("build", _cpu.builds())
@pytest.mark.parametrize("kernel", TERMS)
def test_single_precision_matches_double(kernel, build):
    lattice = only(kernel)
    state = shaken(lattice)
    assert_close(step_forces(lattice, state, build), -point_of(lattice, state)[1].gradient[:, :3], 2e-5)


def test_rows_are_sixteen_bytes_with_integer_indices():
    spring, arm = ("i", "j", "k", "d"), ("a", "b", "distance", "spare")
    expected = {"LinearSpring": [spring], "VertexArmSpring": [spring, arm, arm]}
    terms = {term.kernel: term for term in every_term().terms}
    for kernel, lanes in {**expected, "EdgeArmSpring": expected["VertexArmSpring"]}.items():
        rows = [column.dtype for column in terms[kernel].columns if column.dtype.names]
        assert rows == [np.dtype(list(zip(names, ("i4", "i4", "f4", "f4"), strict=True))) for names in lanes]
    assert terms["Membrane"].columns[0].itemsize == 16


@pytest.mark.parametrize("integrator", ["euler", "verlet"])
def test_the_fourth_lanes_survive_steps(integrator):
    lattice, cpu = pinned_paper(spacing=0.1)[0], Cpu()
    motion = Motion(cpu, [lattice], [shaken(lattice, 0.001)])
    motion.controls["time_step"], motion.controls["firmness"] = 1e-6, 1
    motion.step(integrator, 3)
    positions, velocities, forces = map(cpu.read, (motion._positions, motion._velocities, motion._forces))
    assert {(array.dtype.name, array.shape[-1]) for array in (positions, velocities, forces)} == {
        ("float32", 4)
    }
    assert 0 < lattice.on_boundary.sum() < len(lattice.masses)
    assert (positions[..., 3] == 0).all()
    assert (velocities[..., 3] == lattice.on_boundary).all()
    assert (forces[:, 3] == lattice.masses.astype(np.float32)).all()
    assert lattice.masses.sum() == pytest.approx(PAPER.grammage * 0.15 * 0.1125)


@pytest.mark.parametrize("spacing", [None, 0.1])
def test_a_face_arm_reaches_the_farthest_vertex_or_both_ends_of_the_farthest_edge(spacing):
    outline = ("B", (-2, -2), (0, -2), (1, -2), (4, 1), (2, 2), (0, 2), (-2, 2), (-2, -2))
    mesh = mesh_of(outline, ("V", (0, -2), (0, 2)), spacing=spacing)
    drawn, creases = mesh.points / mesh.scale + mesh.origin, np.flatnonzero(mesh.driven)
    reached = set()
    for side in (0, 1):
        for a, b, distance, _ in moment_arms(mesh, creases, side, "face").tolist():
            ends = sorted(map(tuple, drawn[[a, b]].round(6).tolist()))
            reached.add((*ends, round(distance / mesh.scale, 4)))
    assert reached == {((4, 1), (4, 1), 4), ((-2, -2), (-2, 2), 2)}


def test_both_arms_agree_on_triangles():
    mesh = mesh_of(box(0, 0, 3, 2), ("V", (0, 0), (3, 2)), ("M", (3, 0), (0, 2)))
    for side in (0, 1):
        face, triangle = (
            moment_arms(mesh, np.flatnonzero(mesh.driven), side, arm) for arm in ("face", "triangle")
        )
        assert np.allclose(face.tolist(), triangle.tolist())


def test_both_arms_give_the_same_torque_on_parallelograms():
    mesh = mesh_of(("B", (0, 0), (2, 1), (4, 0), (4, 3), (2, 4), (0, 3), (0, 0)), ("V", (2, 1), (2, 4)))
    x, y = mesh.points.T
    folded = np.column_stack([np.where(x > 0, x * np.cos(1), x), y, np.where(x > 0, x * np.sin(1), 0)])
    found = []
    for arm in ("face", "triangle"):
        lattice = paper_lattice(mesh, PAPER, arm)
        point = point_of(lattice, State(folded, 0 * folded, 0 * lattice.target_angles))[1]
        found.append([point.energy, np.cross(folded, point.gradient[:, :3])[x > 1e-9, 1].sum()])
    stiffness, miss = PAPER.crease_stiffness * mesh.lengths[mesh.driven].sum(), 1 - DRIVE.fraction * np.pi
    assert np.allclose(found, [stiffness * miss**2 / 2, -stiffness * miss], rtol=1e-6, atol=0)


def stretching_energy(lattice, gradient):
    positions = lattice.rest_positions[:, :2] @ np.pad(np.transpose(gradient), ((0, 0), (0, 1)))
    return point_of(lattice, State(positions, 0 * positions, 0 * lattice.target_angles), REAL)[1].energy


@pytest.mark.parametrize(
    "material",
    [
        *MATERIALS.values(),
        Material(
            "cork", thickness=1e-3, grammage=0.2, youngs_modulus=2e7, poisson_ratio=0.0, crease_stiffness=0.01
        ),
    ],
)
@pytest.mark.parametrize("strain", [(1, 0, 0), (0, 1, 0), (1, 1, 0), (0, 0, 1), (1, -0.3, 0.5)])
def test_the_sheet_has_the_materials_moduli(material, strain):
    """Exactly on equilateral triangles. On others the springs' share is not isotropic."""
    equilateral = sheet([(0, 0), (0.1, 0), (0.05, 0.05 * 3**0.5)], [(0, 1, 2)])
    xx, yy, xy = 1e-5 * np.array(strain)
    nu = material.poisson_ratio
    density = (
        material.stretch_stiffness
        / (1 - nu**2)
        * (xx**2 + yy**2 + 2 * nu * xx * yy + 2 * (1 - nu) * xy**2)
        / 2
    )
    for mesh, share in ((equilateral, 1e-3), (mesh_of(box(0, 0, 1, 1), spacing=0.1), 0.02)):
        energy = stretching_energy(paper_lattice(mesh, material), [[1 + xx, xy], [xy, 1 + yy]])
        assert energy == pytest.approx(density * mesh.areas.sum(), rel=share)


def test_a_triangle_cannot_collapse():
    lattice = paper_lattice(sheet([(0, 0), (0.1, 0), (0.05, 0.01)], [(0, 1, 2)]), PAPER)
    energies = np.array([stretching_energy(lattice, np.diag([1, 10.0**-n])) for n in range(1, 6)])
    assert (energies[1:] > 30 * energies[:-1]).all()


def test_a_flat_sheet_is_at_rest():
    lattice = miura_lattice(spacing=0.1)
    assert point_of(lattice, State.at_rest(lattice), REAL)[1].energy < 1e-15 * lattice.energy_scale
