"""Small triangulated sheets and exact folded shapes of them, made without the mesher or a solver."""

import numpy as np

from creaselab_lattice.triangulation import Triangulation


def sheet(points, triangles, creases=None):
    """`creases` maps pairs of points to target angles in degrees; they are the pattern's edges, in order."""
    creases = {tuple(sorted(pair)): (n, angle) for n, (pair, angle) in enumerate((creases or {}).items())}
    left_of = {
        (t[i], t[(i + 1) % 3]): n for n, t in enumerate(np.asarray(triangles).tolist()) for i in range(3)
    }
    edges = [(u, v) for u, v in left_of if u < v or (v, u) not in left_of]
    sides = np.array([(left_of[u, v], left_of.get((v, u), -1)) for u, v in edges])
    numbers, degrees = np.array([creases.get(tuple(sorted(edge)), (-1, 0)) for edge in edges], float).T
    return Triangulation(
        points=np.asarray(points, float),
        triangles=np.asarray(triangles),
        edges=np.array(edges),
        edge_triangles=sides,
        assignments=np.select([sides[:, 1] < 0, degrees > 0, degrees < 0], ["B", "V", "M"], "J"),
        angles=np.radians(degrees),
        pattern_edges=numbers.astype(int),
        pattern_faces=np.arange(len(triangles)),
        origin=np.zeros(2),
        scale=1.0,
    )


def pleats(targets, widths=None, rows=1, height=0.1):
    """A row of panels along x, with a crease of each target angle (degrees) between them."""
    widths = [0.05] * (len(targets) + 1) if widths is None else widths
    xs, ys = np.cumsum([0, *widths]) - sum(widths) / 2, np.linspace(-height / 2, height / 2, rows + 1)
    index = np.arange(len(xs) * len(ys)).reshape(len(xs), len(ys))
    a, b, c, d = (part.ravel() for part in (index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]))
    creases = {(index[i, j], index[i, j + 1]): t for i, t in enumerate(targets, 1) for j in range(rows)}
    triangles = np.column_stack([a, b, c, a, c, d]).reshape(-1, 3)
    return sheet([(x, y) for x in xs for y in ys], triangles, creases)


def fold_pleats(mesh, degrees):
    """The first panel stays where it is, and a valley lifts the next one towards +z."""
    xs, column = np.unique(mesh.points[:, 0], return_inverse=True)
    steps = np.diff(xs) * np.exp(1j * np.radians(np.cumsum([0, *degrees])))
    profile = (xs[0] + np.cumsum([0, *steps]))[column]
    return np.column_stack([profile.real, mesh.points[:, 1], profile.imag])


def turned(positions, seed):
    """The same shape, somewhere else and facing another way."""
    random = np.random.default_rng(seed)
    rotation, _ = np.linalg.qr(random.normal(size=(3, 3)))
    return positions @ (rotation * np.linalg.det(rotation)) + random.normal(size=3)
