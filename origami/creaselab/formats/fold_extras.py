"""Carries the keys of a FOLD file that creaselab does not use over to a pattern with another numbering."""

from __future__ import annotations

from typing import Any

import numpy as np
import shapely

from creaselab.design import Extras
from creaselab_mesh.arrays import Floats, Ints
from creaselab_mesh.indexing import best_of_groups
from creaselab_mesh.pattern import Pattern
from creaselab_mesh.tolerance import WIDEST_GAP

ELEMENTS = ("vertices", "edges", "faces")
# These follow from the mesh, so nothing is lost with them.
DERIVED_KEYS = frozenset({"edges_length", "edges_lengths", *(f"{a}_{b}" for a in ELEMENTS for b in ELEMENTS)})
_ORDERS = {"faceOrders": "faces", "edgeOrders": "edges"}
_SAME_AREA = 1.05


def same_numbering(old: Pattern, new: Pattern) -> bool:
    fields = ("vertices", "edges", "face_starts", "face_vertices")
    return old is new or all(np.array_equal(getattr(old, name), getattr(new, name)) for name in fields)


def element_of(key: str) -> str | None:
    """What the key has an entry for each of, or numbers."""
    prefix = key.partition("_")[0]
    return _ORDERS.get(key, prefix if prefix in ELEMENTS and key != prefix else None)


def carry_keys(extras: Extras, pattern: Pattern) -> tuple[dict[str, Any], dict[str, str]]:
    """The keys for `pattern`, and why each of the others is lost. An element that is new gets null."""
    old = extras.pattern
    if same_numbering(old, pattern):
        return dict(extras.keys), {}
    counts = {"vertices": len(old.vertices), "edges": len(old.edges), "faces": old.face_count}
    finders = {"vertices": _vertex_sources, "edges": _edge_sources, "faces": _face_sources}
    sources: dict[str, Ints] = {}
    keys, lost = {}, {}
    for key, value in extras.keys.items():
        element = element_of(key)
        if element is None:
            keys[key] = value
            continue
        if key in DERIVED_KEYS or value in (None, []):
            continue
        if element not in sources:
            sources[element] = finders[element](old, pattern) if counts[element] else np.array([-1])
        carried: list[Any] | None = None
        if key == "faceOrders":
            carried = _renumbered_orders(value, sources[element], counts[element])
        elif key not in _ORDERS and isinstance(value, list) and len(value) == counts[element]:
            carried = [value[source] if source >= 0 else None for source in sources[element].tolist()]
        if carried is None or (sources[element] < 0).all():
            lost[key] = f"It does not fit the {element} as they are now, and was left out."
        else:
            keys[key] = carried
    return keys, lost


def _renumbered_orders(orders: Any, sources: Ints, count: int) -> list[list[int]] | None:
    """None unless the faces are the same ones."""
    if not np.array_equal(np.sort(sources), np.arange(count)):
        return None
    numbers = dict(zip(sources.tolist(), range(count), strict=True))
    try:
        return [[numbers[one], numbers[other], *sign] for one, other, *sign in orders]
    except (TypeError, ValueError, KeyError):
        return None


def _nearest(targets: Any, points: Floats, reach: float) -> tuple[Ints, Ints, Floats]:
    """Pairs of a point and a target that is nearest to it, and their distances."""
    (found, nearest), gaps = shapely.STRtree(targets).query_nearest(
        shapely.points(points), max_distance=reach, return_distance=True
    )
    return found, nearest, gaps


def _vertex_sources(old: Pattern, new: Pattern) -> Ints:
    olds, news, gaps = _nearest(shapely.points(new.vertices), old.vertices, WIDEST_GAP * new.size)
    best, sources = best_of_groups(news, gaps, olds), np.full(len(new.vertices), -1)
    sources[news[best]] = olds[best]
    return sources


def _edge_sources(old: Pattern, new: Pattern) -> Ints:
    """The old edge that each new one lies along. Of several, the last with its letter, as in planarizing."""
    lines, ends = np.asarray(shapely.linestrings(old.vertices[old.edges])), new.vertices[new.edges]
    reach = WIDEST_GAP * new.size
    # Off the middle, so that an edge that crosses there is not as near.
    news, olds, _ = _nearest(lines, 0.55 * ends[:, 0] + 0.45 * ends[:, 1], reach)
    strays = shapely.distance(lines[olds, None], shapely.points(ends[news])).max(axis=1)
    news, olds = news[strays <= reach], olds[strays <= reach]
    best = best_of_groups(news, old.assignments[olds] != new.assignments[news], -olds)
    sources = np.full(len(new.edges), -1)
    sources[news[best]] = olds[best]
    return sources


def _face_sources(old: Pattern, new: Pattern) -> Ints:
    """The old face that each new one is, or is a part of."""
    before, after = _polygons(old), _polygons(new)
    with np.errstate(all="ignore"):  # A side that is all but level overflows a slope.
        news, olds = shapely.STRtree(before).query(shapely.point_on_surface(after), "within")
    part = shapely.area(after[news]) <= _SAME_AREA * shapely.area(before[olds])
    sources = np.full(new.face_count, -1)
    sources[news[part]] = olds[part]
    return sources


def _polygons(pattern: Pattern) -> Any:
    sizes = np.diff(pattern.face_starts)
    owners = np.repeat(np.arange(len(sizes)), sizes)
    # A file's face may have too few corners for a ring.
    copies = np.where(sizes[owners] < 3, 4, 1)
    corners = np.repeat(pattern.vertices[pattern.face_vertices], copies, axis=0)
    return shapely.make_valid(
        shapely.polygons(shapely.linearrings(corners, indices=np.repeat(owners, copies)))
    )
