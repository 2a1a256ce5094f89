import meshio
import numpy as np
import pytest
import trimesh

from creaselab import InputError
from creaselab.formats.readers.solids import read_solid
from creaselab_lattice.filling import filled
from creaselab_lattice.solids import block

BRICK = block((3, 2, 1), (2, 1, 1))
FORMATS = [
    ("gmsh22", ".msh", {"binary": False}),
    ("gmsh", ".msh", {"binary": False}),
    ("gmsh", ".msh", {"binary": True}),
    ("medit", ".mesh", {}),
    ("vtk", ".vtk", {"binary": False}),
    ("vtk", ".vtk", {"binary": True}),
    ("vtu", ".vtu", {}),
    ("stl", ".stl", {"binary": False}),
    ("stl", ".stl", {"binary": True}),
    ("ply", ".ply", {"binary": False}),
    ("ply", ".ply", {"binary": True}),
    ("obj", ".obj", {}),
]


def written(folder, kind, suffix, options):
    cells = {"triangle": BRICK.surface} if kind in ("stl", "ply", "obj") else {"tetra": BRICK.tetrahedra}
    cells = {name: rows.astype(np.int32) for name, rows in cells.items()}
    meshio.write_points_cells(folder / f"brick{suffix}", BRICK.points, cells, file_format=kind, **options)
    return folder / f"brick{suffix}"


@pytest.mark.parametrize(("kind", "suffix", "options"), FORMATS)
def test_a_brick_is_read_exactly_however_it_was_saved(tmp_path, kind, suffix, options):
    path = written(tmp_path, kind, suffix, options)
    saved = [path.read_bytes()]
    if not options.get("binary"):
        saved += [saved[0].decode().replace("\n", " \r\n").encode(code) for code in ("utf-8-sig", "utf-16")]
    for data in saved:
        path.write_bytes(data)
        solid = read_solid(path, 0.5)
        assert solid.volumes.sum() == pytest.approx(6)
        assert np.allclose([solid.points.min(axis=0), solid.points.max(axis=0)], [(0, 0, 0), (3, 2, 1)])


@pytest.mark.parametrize(("kind", "suffix", "options"), FORMATS)
def test_a_file_cut_short_is_refused_by_name(tmp_path, kind, suffix, options):
    path = written(tmp_path, kind, suffix, options)
    data = path.read_bytes()
    for length in range(0, len(data) * 2 // 3, len(data) // 15):
        path.write_bytes(data[:length])
        with pytest.raises(InputError, match=rf"brick\{suffix}: "):
            read_solid(path)


@pytest.mark.parametrize("shape", [trimesh.creation.icosphere(2), trimesh.creation.torus(1, 0.4, 24, 12)])
def test_a_curved_surface_is_filled(tmp_path, shape):
    trimesh.Trimesh(shape.vertices, shape.faces[:, ::-1]).export(tmp_path / "inside-out.stl")
    solid = read_solid(tmp_path / "inside-out.stl")
    assert solid.volumes.sum() == pytest.approx(shape.volume, rel=0.04)
    assert solid.volumes.min() > 0.1 * np.median(solid.volumes)


@pytest.mark.parametrize("cells", [3, 5, 8])
def test_a_coarsely_filled_ball_is_smooth(cells):
    ball = trimesh.creation.icosphere(3)
    solid = filled(ball.vertices, ball.faces, 2 / cells)
    skin = trimesh.Trimesh(solid.points, solid.surface, process=False)
    assert skin.is_watertight
    assert np.linalg.norm(solid.points[solid.surface], axis=2) == pytest.approx(1, abs=0.005)
    outward = trimesh.unitize(skin.triangles_center)
    assert (skin.face_normals * outward).sum(axis=1).min() > np.cos(np.radians(20))


def test_an_open_surface_says_where(tmp_path):
    (tmp_path / "cup.obj").write_text("v 0 0 0\nv 2 0 0\nv 0 2 0\nv 0 0 2\nf 1 2 3\nf 1 2 4\nf 1 3 4\n")
    with pytest.raises(InputError, match=r"cup.obj: the surface is open at \((1, 1, 0|1, 0, 1|0, 1, 1)\)"):
        read_solid(tmp_path / "cup.obj")


def test_bricks_are_not_dropped_silently(tmp_path):
    meshio.write_points_cells(tmp_path / "bricks.vtu", BRICK.points, {"hexahedron": np.arange(8)[None]})
    with pytest.raises(InputError, match="hexahedron cells"):
        read_solid(tmp_path / "bricks.vtu")
