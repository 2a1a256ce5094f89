"""Chooses a telling view of a model from its shape alone, so that its place in space does not matter."""

from __future__ import annotations

import numpy as np

from creaselab.render.camera import fit_camera, orbit
from creaselab.render.raster import draw_surface
from creaselab.render.surface import Line, Surface
from creaselab_lattice.measure import triangle_normals
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats

SAMPLES = 6000
PROBE_STRIDE = 17
"""One sample in this many is reflected to test a mirror."""
FLAT = 0.97
"""A model is flat when its normals' mean squared cosine to one direction is over this."""
SHEET_LIKE = 0.72
"""A model is still a sheet when a linear map of the flat sheet explains this much of its variance."""
SLAB = 0.3
"""A model is a slab when it is thinner than this share of its width."""
ROUND = 0.93
"""Two variances are alike when their ratio is over this."""
MIRROR_PREFERENCE = 1.25
"""How much better than the principal planes another mirror must be, given the sampling noise."""
DETAIL_PREFERENCE = 1.03
"""How much more line the other side of a slab must show, for it to be turned over."""
THUMBNAIL = 160
SQUARE_UP_DEGREES = 4.0

# Azimuth and elevation, in degrees.
SHEET_VIEW = (24, 48)
SLAB_VIEW = (24, 14)
FLAT_VIEW = (0, 6)
SOLID_VIEW = (40, 24)


def choose_orientation(mesh: Triangulation, surface: Surface) -> Floats:
    """(3, 3) rows that point right, up and towards the viewer."""
    sheet, points, normals = _sample(mesh, surface.positions)
    gradient = np.linalg.lstsq(sheet, points)[0]
    variances, principal = _principal_axes(points)
    alignments, normal_axes = _principal_axes(normals)
    is_flat, is_slab = alignments[2] > FLAT, variances[0] < SLAB**2 * variances[1]
    is_sheet = np.square(sheet @ gradient).sum() > SHEET_LIKE * np.square(points).sum()

    if is_sheet and np.cross(*gradient).any():
        lying = _frame(gradient[0], np.cross(*gradient))
        if not is_flat:
            return orbit(*SHEET_VIEW) @ lying
        if abs(lying[2] @ normal_axes[2]) > FLAT:
            return orbit(*FLAT_VIEW) @ _square_up(_frame(lying[0], lying[1]), surface)
    if is_flat or is_slab:
        thin, angles = (normal_axes[2], FLAT_VIEW) if is_flat else (principal[0], SLAB_VIEW)
        slab = _square_up(_stand_slab(points, normals, thin), surface)
        sides = [orbit(angles[0] + turn, angles[1]) @ slab for turn in (0, 180)]
        return sides[_ink_seen(surface, sides[1]) > DETAIL_PREFERENCE * _ink_seen(surface, sides[0])]
    for axis, (one, other) in ((0, (1, 2)), (2, (0, 1))):
        if _is_round(points, principal[one], principal[other]) and _is_round(
            normals, principal[one], principal[other]
        ):
            return orbit(*SOLID_VIEW) @ _frame(principal[one], _pointed_end(points, principal[axis]))
    return orbit(*SOLID_VIEW) @ _stand_solid(points, principal)


def slanted_orientation(mesh: Triangulation, positions: Floats) -> Floats:
    """As a tessellation is seen, for a sheet that is about flat, wherever it lies."""
    sheet, points, _ = _sample(mesh, positions)
    left, _, right = np.linalg.svd(sheet.T @ points, full_matrices=False)
    along, across = left @ right
    return orbit(*SHEET_VIEW) @ _frame(along, np.cross(along, across))


def _sample(mesh: Triangulation, positions: Floats) -> tuple[Floats, Floats, Floats]:
    """Evenly spread points of the paper, flat and folded, each about their mean, and their normals."""
    steps = np.arange(SAMPLES) + 0.5
    totals = np.cumsum(mesh.areas)
    chosen = np.searchsorted(totals, steps / SAMPLES * totals[-1])
    # Multiples of the plastic number's inverse powers fill a square evenly.
    u, v = np.outer([0.7548776662, 0.5698402910], steps) % 1
    weights = np.column_stack([np.minimum(u, v), abs(u - v), 1 - np.maximum(u, v)])
    sheet, points = (
        np.einsum("sc,scd->sd", weights, x[mesh.triangles[chosen]]) for x in (mesh.points, positions)
    )
    return sheet - sheet.mean(axis=0), points - points.mean(axis=0), triangle_normals(mesh, positions)[chosen]


def _principal_axes(vectors: Floats) -> tuple[Floats, Floats]:
    """Mean squares in rising order, and their directions as rows."""
    squares, columns = np.linalg.eigh(vectors.T @ vectors / len(vectors))
    return squares, columns.T


def _is_round(vectors: Floats, one: Floats, other: Floats) -> bool:
    """Whether they spread alike in every direction of a plane, as a tower's or a bowl's do about its axis."""
    squares, _ = _principal_axes(vectors @ np.column_stack([one, other]))
    return bool(squares[0] > ROUND * squares[1])


def _frame(right: Floats, up: Floats) -> Floats:
    """The rows x, y and z of a model's own frame, from two directions at right angles."""
    right, up = right / np.linalg.norm(right), up / np.linalg.norm(up)
    return np.array([right, np.cross(up, right), up])


def _stand_slab(points: Floats, normals: Floats, thin: Floats) -> Floats:
    """A frame in which a thin model stands facing -y: on its mirror line if it has one, or else level."""
    facing = thin * np.copysign(1, (normals @ thin).sum())
    plane = np.linalg.svd(facing[None])[2][1:]
    outline = points @ plane.T @ plane
    narrow, wide = _principal_axes(points @ plane.T)[1] @ plane
    up = _pointed_end(points, np.cross(facing, _best_mirror(outline, [wide, narrow], [(wide, narrow)])))
    return _frame(np.cross(up, facing), up)


def _square_up(frame: Floats, surface: Surface) -> Floats:
    """Turns a slab's frame a little about y, so that lines that are nearly level or upright become so."""
    x, _, z = frame @ np.diff(surface.positions[surface.edges[surface.lines != Line.NONE]], axis=1)[:, 0].T
    tilts, lengths = (np.degrees(np.arctan2(z, x)) + 45) % 90 - 45, np.hypot(x, z)
    near = abs(tilts) < SQUARE_UP_DEGREES
    if not lengths[near].any():
        return frame
    order = np.argsort(tilts[near])
    totals = np.cumsum(lengths[near][order])
    median = np.radians(tilts[near][order][np.searchsorted(totals, totals[-1] / 2)])
    cos, sin = np.cos(median), np.sin(median)
    return _frame(cos * frame[0] + sin * frame[2], cos * frame[2] - sin * frame[0])


def _ink_seen(surface: Surface, orientation: Floats) -> float:
    """How much line a thumbnail shows. The plain back of a model has little."""
    image, white = np.full((THUMBNAIL, THUMBNAIL, 3), 255, np.uint8), np.full(3, 255, np.uint8)
    camera = fit_camera(orientation, [surface.positions], THUMBNAIL, THUMBNAIL)
    draw_surface(image, surface, camera, white, white, ink=np.zeros(3, np.uint8), lit=False)
    return float((255 - image).sum())


def _stand_solid(points: Floats, principal: Floats) -> Floats:
    """A frame in which the mirror plane is y = 0, and the profile in it is balanced about the z axis."""
    a, b, c = principal
    across = _best_mirror(points, [a, b, c], [(a, b), (b, c), (c, a)])
    plane = np.linalg.svd(across[None])[2][1:]
    narrow, wide = _principal_axes(points @ plane.T)[1] @ plane
    along = _best_mirror(points, [wide, narrow], [(wide, narrow)])
    # The longest point, such as a tail, comes towards the viewer, which raises the head in the picture.
    reach = points @ along
    along = along * np.copysign(1, reach.min() + reach.max())
    return _frame(along, _pointed_end(points, np.cross(across, along)))


def _best_mirror(points: Floats, principal: list[Floats], sweeps: list[tuple[Floats, Floats]]) -> Floats:
    """The normal of the plane that best reflects the points onto themselves.

    That is a principal axis unless two variances are alike, so turns between pairs of axes are tried too.
    """
    from scipy.spatial import KDTree

    turns = np.radians([degrees for degrees in range(5, 180, 5) if degrees != 90])
    swept = [np.outer(np.cos(turns), a) + np.outer(np.sin(turns), b) for a, b in sweeps]
    candidates = np.concatenate([np.array(principal), *swept])
    probes = points[::PROBE_STRIDE]
    images = probes - 2 * (candidates @ probes.T)[:, :, None] * candidates[:, None]
    misses = np.sqrt(np.square(KDTree(points).query(images)[0]).mean(axis=1))
    misses[len(principal) :] *= MIRROR_PREFERENCE
    best: Floats = candidates[misses.argmin()]
    return best


def _pointed_end(points: Floats, axis: Floats) -> Floats:
    """The direction along `axis` in which the model thins out. Models stand on their heavy end."""
    direction: Floats = axis * np.copysign(1, np.sum((points @ axis) ** 3))
    return direction
