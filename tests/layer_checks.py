"""A slow check of layer orders that shares nothing with the solver, and small patterns to try it on.

It cuts the folded plane into cells with Shapely. The faces over each cell must be in one line, and along each
side of a cell the paper's connections, drawn round the cross-section there, must not cross.
"""

import itertools
from collections import defaultdict

import numpy as np
import shapely

import creaselab

NEAR, GRID = 1e-5, 2.0**-30


def folded_faces(pattern):
    """Each face's 3 x 3 motion, from a walk over the creases."""
    motions, waiting = {0: np.eye(3)}, [0]
    while waiting:
        face = waiting.pop()
        for edge, side in zip(*np.nonzero(pattern.edge_faces == face), strict=True):
            other, letter = pattern.edge_faces[edge, 1 - side], pattern.assignments[edge]
            if other in motions or letter in "BC":
                continue
            a, b = pattern.vertices[pattern.edges[edge]]
            normal = np.array([a[1] - b[1], b[0] - a[0]]) / np.linalg.norm(b - a)
            mirror = np.eye(3) - 2 * np.outer([*normal, 0], [*normal, -normal @ a]) * (letter in "MVU")
            motions[other] = motions[face] @ mirror
            waiting.append(other)
    return [motions[face] for face in range(pattern.face_count)]


class Checker:
    """The face `up` has its front towards +z. An order is a set of (upper, lower)."""

    def __init__(self, pattern, up):
        motions = folded_faces(pattern)
        motions = [np.linalg.inv(motions[up]) @ motion for motion in motions]

        def moved(face, vertices):
            return pattern.vertices[vertices] @ motions[face][:2, :2].T + motions[face][:2, 2]

        self.corners = [moved(face, loop) for face, loop in enumerate(pattern.faces)]
        self.front_up = [np.linalg.det(motion) > 0 for motion in motions]
        rings = [np.round(points / GRID) * GRID for points in self.corners]
        self.polygons = shapely.make_valid([shapely.Polygon(ring) for ring in rings], method="structure")
        lines = shapely.get_parts(shapely.union_all([shapely.LinearRing(r) for r in rings], grid_size=GRID))
        cells = shapely.get_parts(shapely.polygonize(lines))
        points = shapely.point_on_surface(cells[shapely.area(cells) > NEAR * shapely.length(cells)])
        self.stacks = {self.faces_at(point) for point in points}
        self.pairs = sorted({pair for stack in self.stacks for pair in itertools.combinations(stack, 2)})

        self.given, creases = set(), []
        for edge, (a, b) in enumerate(pattern.edge_faces.tolist()):
            letter = pattern.assignments[edge]
            if letter in "MV":
                self.given.add((b, a) if (letter == "V") == self.front_up[a] else (a, b))
            if letter not in "BC" and a != b:
                creases.append((shapely.LineString(moved(a, pattern.edges[edge])), a, b))
        segments = (pair for line in lines for pair in itertools.pairwise(np.array(line.coords)))
        self.sections = {
            self.section(a, b, creases) for a, b in segments if np.linalg.norm(b - a) > 100 * NEAR
        }

    def faces_at(self, point):
        return tuple(np.flatnonzero(shapely.contains(self.polygons, point)).tolist())

    def section(self, a, b, creases):
        """The connections across a segment, each between two of (side, face)."""
        middle, step = (a + b) / 2, NEAR * np.array([a[1] - b[1], b[0] - a[0]]) / np.linalg.norm(b - a)
        sides = [self.faces_at(shapely.Point(middle + sign * step)) for sign in (1, -1)]
        ends = [(side, face) for side in (0, 1) for face in sides[side]]
        near = shapely.dwithin([line for line, _, _ in creases], shapely.Point(middle), NEAR / 10)
        joined = [creases[row][1:] for row in np.flatnonzero(near)]
        joined += [(face,) for face in set(sides[0]) & set(sides[1])]
        return frozenset(tuple(end for end in ends if end[1] in faces) for faces in joined)

    def rules(self):
        """Each rule's faces by the cells that they share, and a test of an order."""
        for triple in {triple for stack in self.stacks for triple in itertools.combinations(stack, 3)}:
            yield [triple], lambda order, t=triple: not is_cycle(order, *t)
        for p, q in {two for section in self.sections for two in itertools.combinations(sorted(section), 2)}:
            groups = [[face for side, face in (*p, *q) if side == wanted] for wanted in (0, 1)]
            yield groups, lambda order, p=p, q=q: not cross(order, p, q)

    def accepts(self, order):
        complete = sorted(tuple(sorted(pair)) for pair in order) == self.pairs
        return complete and self.given <= order and all(test(order) for _, test in self.rules())

    def all_orders(self):
        """Tries both ways for each pair in turn, testing each rule as soon as its pairs are ordered."""
        pairs = sorted(self.pairs, key=lambda pair: pair[::-1])
        places, due = {pair: place for place, pair in enumerate(pairs)}, defaultdict(list)
        for groups, test in self.rules():
            used = [places[pair] for group in groups for pair in itertools.combinations(sorted(group), 2)]
            due[max(used, default=0)].append(test)
        orders = [frozenset()]
        for place, pair in enumerate(pairs):
            ways = [way for way in (pair, pair[::-1]) if way[::-1] not in self.given]
            longer = (order | {way} for order in orders for way in ways)
            orders = [order for order in longer if all(test(order) for test in due[place])]
        return set(orders)


def is_cycle(order, a, b, c):
    return ((a, b) in order) == ((b, c) in order) == ((c, a) in order)


def cross(order, p, q):
    """Going up one side of the section and down the other, two connections cross if their ends alternate."""

    def comes_before(s, t):
        return s[0] < t[0] if s[0] != t[0] else ((t[1], s[1]) in order) == (s[0] == 0)

    return sum(comes_before(s, t) for s in p for t in q) % 2 == 1


def checker_for(model):
    pattern = model.design.pattern
    still = [
        np.allclose(at, pattern.vertices[loop])
        for at, loop in zip(model.polygons, pattern.faces, strict=True)
    ]
    return Checker(pattern, still.index(True))


def order_of(model):
    return frozenset(map(tuple, model.orders.tolist()))


def creased(*lines, corners=((0, 0), (1, 0), (1, 1), (0, 1))):
    """Each line is a letter and two points."""
    design = creaselab.Design.blank(corners)
    for letter, *ends in lines:
        design = design.add_lines(ends, letter)
    return design


def grid(xs, ys=(0, 1), letter="U"):
    """Creases at all but the first and last of `xs` and `ys`."""
    corners = (xs[0], ys[0]), (xs[-1], ys[0]), (xs[-1], ys[-1]), (xs[0], ys[-1])
    lines = [[(x, ys[0]), (x, ys[-1])] for x in xs[1:-1]] + [[(xs[0], y), (xs[-1], y)] for y in ys[1:-1]]
    return creaselab.Design.blank(corners).add_lines(lines, letter)


def strip(widths, letters):
    xs = np.cumsum([0, *widths]).tolist()
    design = grid(xs)
    for x, letter in zip(xs[1:-1], letters, strict=True):
        design = design.assign_lines([(x, 0), (x, 1)], letter)
    return design


def pinwheel(letters="VVVV"):
    """Four flaps fold onto a square, each over one neighbour and under the other if it likes."""
    outline = [
        (0, 0),
        (0, -2),
        (5, -2),
        (5, 0),
        (7, 0),
        (7, 5),
        (5, 5),
        (5, 7),
        (0, 7),
        (0, 5),
        (-2, 5),
        (-2, 0),
    ]
    square = [(0, 0), (5, 0), (5, 5), (0, 5), (0, 0)]
    return creased(*zip(letters, square, square[1:], strict=False), corners=outline)
