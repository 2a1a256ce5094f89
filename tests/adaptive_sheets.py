"""Sheets and obstacles for the remesher's tests, and slow checks that share no code with it."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
from scipy.spatial import ConvexHull

from creaselab_lattice.obstacles import Obstacle
from creaselab_lattice.remesh.sheet import AdaptiveSheet
from sheets import sheet


def panels(*sizes, cells=(2, 2)):
    """Rectangles from the origin, which overlap on the flat sheet. Also gives each one's grid of vertices."""
    points, triangles, grids = [], [], []
    for width, height in sizes:
        xs, ys = np.linspace(0, width, cells[0] + 1), np.linspace(0, height, cells[1] + 1)
        grid = len(points) + np.arange(len(xs) * len(ys)).reshape(len(xs), len(ys))
        a, b, c, d = (part.ravel() for part in (grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]))
        points += [(x, y) for x in xs for y in ys]
        triangles.append(np.column_stack([a, b, c, a, c, d]).reshape(-1, 3))
        grids.append(grid)
    faces = np.repeat(np.arange(len(sizes)), [len(each) for each in triangles])
    return AdaptiveSheet.of(replace(sheet(points, np.vstack(triangles)), pattern_faces=faces)), grids


def wrinkled(cloth, seed, slope=0.8):
    """A few waves that fade from a random place, with velocities to match."""
    random, points = np.random.default_rng(seed), cloth.mesh.points
    heights, velocities = np.zeros(len(points)), np.tile(random.normal(size=3), (len(points), 1))
    for _ in range(3):
        wave, centre = random.normal(size=2) * 10, points.min(axis=0) + random.random(2)
        shape = np.sin(points @ wave) * np.exp(-4 * ((points - centre) ** 2).sum(axis=1))
        heights += slope * shape / np.hypot(*wave)
        velocities += np.outer(shape, random.normal(size=3))
    return replace(cloth, positions=np.column_stack([points, heights]), velocities=velocities)


def laid_flat(cloth):
    positions = np.column_stack([cloth.mesh.points, np.zeros(len(cloth.positions))])
    return replace(cloth, positions=positions, velocities=np.zeros_like(positions))


def uniform(cloth, length):
    return np.tile(np.eye(2) / length**2, (len(cloth.positions), 1, 1))


def shuffled(cloth, seed):
    """The same sheet, with its vertices, triangles, corners, edges and their ends in another order."""
    random, mesh = np.random.default_rng(seed), cloth.mesh
    v, t, e = (random.permutation(len(each)) for each in (mesh.points, mesh.triangles, mesh.edges))
    numbers, faces = np.argsort(v), np.append(np.argsort(t), -1)
    corners = (np.arange(3) + random.integers(3, size=(len(t), 1))) % 3
    turned = ((mesh.edge_triangles[e, 1] >= 0) & (random.random(len(e)) < 0.5))[:, None]
    ends, sides = numbers[mesh.edges[e]], faces[mesh.edge_triangles[e]]
    mesh = replace(
        mesh,
        points=mesh.points[v],
        triangles=np.take_along_axis(numbers[mesh.triangles[t]], corners, axis=1),
        pattern_faces=mesh.pattern_faces[t],
        edges=np.where(turned, ends[:, ::-1], ends),
        edge_triangles=np.where(turned, sides[:, ::-1], sides),
        **{name: getattr(mesh, name)[e] for name in ("assignments", "angles", "pattern_edges")},
    )
    return replace(
        cloth,
        mesh=mesh,
        stitches=numbers[cloth.stitches],
        **{name: getattr(cloth, name)[v] for name in ("positions", "velocities", "kept", "pin_weights")},
        **{name: getattr(cloth, name)[e] for name in ("turns", "marks")},
    )


def ball(radius, count=400):
    heights, turns = 1 - (2 * np.arange(count) + 1) / count, np.arange(count) * np.pi * (3 - np.sqrt(5))
    rings = np.sqrt(1 - heights**2)
    return hull(radius * np.column_stack([rings * np.cos(turns), rings * np.sin(turns), heights]))


def hull(points):
    return Obstacle.of(points, ConvexHull(points).simplices)


def euler(mesh):
    return len(mesh.points) - len(mesh.edges) + len(mesh.triangles)


def check_manifold(mesh):
    """Also that no triangle is inverted, and that the edges are the triangles' sides."""
    assert mesh.areas.min() > 0
    left_of = {(t[i], t[(i + 1) % 3]): n for n, t in enumerate(mesh.triangles.tolist()) for i in range(3)}
    assert len(left_of) == 3 * len(mesh.triangles)
    edges = mesh.edges.tolist()
    assert sorted(map(sorted, edges)) == sorted(map(list, {tuple(sorted(side)) for side in left_of}))
    assert mesh.edge_triangles.tolist() == [[left_of[a, b], left_of.get((b, a), -1)] for a, b in edges]
    assert np.array_equal(mesh.assignments == "B", mesh.edge_triangles[:, 1] < 0)
    onward = defaultdict(dict)
    for t in mesh.triangles.tolist():
        for i in range(3):
            onward[t[i]][t[(i + 1) % 3]] = t[(i + 2) % 3]
    assert len(onward) == len(mesh.points)
    for fan in onward.values():
        at = next(iter(set(fan) - set(fan.values()) or fan))
        while at in fan:
            at = fan.pop(at)
        assert not fan


def size(points, field, a, b):
    span = points[b] - points[a]
    return np.sqrt(span @ (field[a] + field[b]) @ span / 2)


def edge_sizes(mesh, field):
    return np.array([size(mesh.points, field, a, b) for a, b in mesh.edges])


def area(a, b, c):
    return ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2


def strain(cloth, triangles):
    flat, bent = (each[np.array(triangles)] for each in (cloth.mesh.points, cloth.positions))
    gradients = np.linalg.solve(flat[:, 1:] - flat[:, :1], bent[:, 1:] - bent[:, :1])
    return np.abs(np.linalg.svd(gradients, compute_uv=False) - 1).max()


def allowed_collapses(cloth, field, sizing, margin=1e-7):
    """Each (vertex that goes, vertex that stays) that the rules allow, on a sheet without stitches."""
    mesh, points, stars, lines = cloth.mesh, cloth.mesh.points, defaultdict(list), defaultdict(dict)
    for triangle in mesh.triangles.tolist():
        for vertex in triangle:
            stars[vertex].append(triangle)
    for e in np.flatnonzero((mesh.assignments != "J") | (mesh.pattern_edges >= 0) | (cloth.marks != 0)):
        a, b = mesh.edges[e].tolist()
        lines[a][b] = lines[b][a] = (mesh.pattern_edges[e], cloth.marks[e])

    def allowed(going, staying):
        if cloth.kept[going] or cloth.pin_weights[going] or bool(lines[going]) != bool(lines[staying]):
            return False
        if lines[going] and not (
            staying in lines[going]
            and list(Counter(lines[going].values()).values()) == [2]
            and abs(area(*points[[going, *lines[going]]])) < 1e-12
        ):
            return False
        new = [[staying if v == going else v for v in t] for t in stars[going] if staying not in t]
        known = {v for t in stars[staying] for v in t}
        if any(
            size(points, field, staying, v) > 1 - sizing.hysteresis - margin
            for v in {v for t in new for v in t} - known
        ):
            return False
        for corners in points[np.array(new)]:
            squares = ((corners - np.roll(corners, 1, axis=0)) ** 2).sum()
            if 4 * np.sqrt(3) * area(*corners) / squares < sizing.aspect + margin:
                return False
        return strain(cloth, new) < strain(cloth, stars[going]) + sizing.added_strain - margin

    return [pair for a, b in mesh.edges.tolist() for pair in ((a, b), (b, a)) if allowed(*pair)]
