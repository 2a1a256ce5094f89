"""Whatever edits are made, the pattern stays sound, and is what a fresh start would make of its lines."""

import contextlib
import math
import tempfile
from pathlib import Path

import numpy as np
import pytest
import shapely
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from creaselab import Design, InputError, load, save
from creaselab_lattice.triangulate import triangulate
from creaselab_mesh import edits
from creaselab_mesh.audit import audit
from creaselab_mesh.drawing import Drawing
from creaselab_mesh.planarize import planarize
from creaselab_mesh.regions import loop_areas
from drawings import box, draw

SHEETS = [
    [(0, 0), (8, 0), (8, 8), (0, 8)],
    [(0, 0), (8, 0), (8, 8), (5, 8), (5, 3), (3, 3), (3, 8), (0, 8)],
    [(0, 0), (4, 4 * math.sqrt(3)), (8, 0)],
]
whole = st.integers(-2, 10)
# Grid points make lines meet and overlap; the nudges put them on either side of the joining distance.
nudges = st.sampled_from([0, 0, 0, 0, 0, 3e-6, -7e-6, 1e-5, -3e-5, 0.37])
points = st.builds(lambda x, y, dx, dy: (x + dx, y + dy), whole, whole, nudges, nudges)
picks = st.lists(st.integers(0, 1000), min_size=1, max_size=8)


def area(pattern):
    return loop_areas(pattern.vertices, pattern.face_starts, pattern.face_vertices).sum()


def outlines(pattern):
    return [shapely.make_valid(shapely.Polygon(pattern.vertices[face])) for face in pattern.faces]


class Editing(RuleBasedStateMachine):
    @initialize(corners=st.sampled_from(SHEETS), divided=st.booleans())
    def start(self, corners, divided):
        self.pattern = edits.blank_sheet(corners)
        if divided:
            grid = [(c, *np.roll([(i, 0), (i, 8)], k, 1)) for i in (2, 4, 6) for k, c in enumerate("MV")]
            self.apply(edits.add_lines, draw(*grid))

    def apply(self, edit, *arguments):
        old = self.pattern
        with contextlib.suppress(InputError):
            edited = edit(old, *arguments)
            new, remap = edited.pattern, edited.remap
            counts = len(remap.vertices), len(remap.edges), len(edited.drawn), len(remap.faces)
            assert counts == (len(new.vertices), len(new.edges), len(new.edges), new.face_count)
            if edit is not edits.transform_edges:
                kept = remap.vertices >= 0
                assert np.array_equal(new.vertices[kept], old.vertices[remap.vertices[kept]])
            self.pattern = new
            return edited
        return None

    def edges(self, numbers):
        return np.array(numbers) % len(self.pattern.edges)

    @rule(letter=st.sampled_from("MVFUC"), path=st.lists(points, min_size=2, max_size=4))
    def crease(self, letter, path):
        old = self.pattern
        if edited := self.apply(edits.add_lines, draw((letter, *path))):
            assert area(edited.pattern) == pytest.approx(area(old), abs=2e-3)
            assert set(edited.pattern.assignments[edited.drawn >= 0]) <= {letter, "B"}
            before = outlines(old)
            for face, source in zip(outlines(edited.pattern), edited.remap.faces, strict=True):
                assert face.difference(before[source]).area < 2e-3

    @rule(letter=st.sampled_from("MV"), numbers=st.tuples(st.integers(0, 1000), st.integers(0, 1000)))
    def connect_vertices(self, letter, numbers):
        vertices = self.pattern.vertices
        self.apply(edits.add_lines, draw((letter, *vertices[np.array(numbers) % len(vertices)])))

    @rule(corner=points, width=st.integers(1, 4), height=st.integers(1, 4), letter=st.sampled_from("BBCM"))
    def rectangle(self, corner, width, height, letter):
        self.apply(edits.add_lines, draw(box(*corner, corner[0] + width, corner[1] + height, letter)))

    @rule(path=st.lists(points, min_size=2, max_size=4), closed=st.booleans())
    def border(self, path, closed):
        self.apply(edits.add_lines, draw(("B", *path, *path[:closed])))

    @rule(numbers=picks)
    def erase(self, numbers):
        self.apply(edits.remove_edges, self.edges(numbers))

    @rule(numbers=picks, letter=st.sampled_from("MVFUCB"), degrees=st.sampled_from([180, 60, 0]))
    def assign(self, numbers, letter, degrees):
        self.apply(edits.assign, self.edges(numbers), letter, math.radians(degrees))

    @rule(
        numbers=st.none() | picks,
        degrees=st.sampled_from([0, 90, 45, 10]),
        mirror=st.sampled_from([1, -1]),
        shift=points,
        copy=st.booleans(),
    )
    def transform(self, numbers, degrees, mirror, shift, copy):
        if numbers is None and len(self.pattern.edges) > 80:
            return
        cosine, sine = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        matrix = [[mirror * cosine, -sine, shift[0]], [mirror * sine, cosine, shift[1]]]
        chosen = np.arange(len(self.pattern.edges)) if numbers is None else self.edges(numbers)
        self.apply(edits.transform_edges, chosen, matrix, copy)

    @invariant()
    def is_sound(self):
        assert audit(self.pattern) is None
        mesh = triangulate(self.pattern, self.pattern.size)
        corners = mesh.triangles.ravel()
        covered = loop_areas(mesh.points, np.arange(0, len(corners) + 1, 3), corners).sum()
        assert covered == pytest.approx(area(self.pattern))

    @invariant()
    def survives_saving(self):
        with tempfile.TemporaryDirectory() as folder:
            save(Design(self.pattern), Path(folder, "edited.fold"))
            design = load(Path(folder, "edited.fold"))
        assert not design.repairs
        for name in ("vertices", "edges", "assignments", "face_starts", "face_vertices"):
            assert np.array_equal(getattr(design.pattern, name), getattr(self.pattern, name))
        assert design.pattern.angles == pytest.approx(self.pattern.angles, abs=1e-14)


TestEditing = Editing.TestCase
TestEditing.settings = settings(max_examples=12, stateful_step_count=15)


def real_edges(pattern):
    lines = edits.lines_of(pattern, np.arange(len(pattern.edges)))
    ends = (lines.segments + 0.123456789).round(6).tolist()
    return sorted((sorted(pair), letter) for pair, letter in zip(ends, lines.assignments, strict=True))


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("batch", [1, 20])
def test_local_edits_agree_with_planarizing_everything(seed, batch):
    random = np.random.default_rng(seed)
    lines = [box(0, 0, 12, 12), box(5.5, 5.5, 6.5, 6.5, "C")]
    pattern = planarize(draw(*lines)).pattern
    for _ in range(max(24 // batch, 2)):
        starts = random.integers(0, 13, (batch, 2))
        steps = random.choice([-9, -2, -1, 1, 2, 9], (batch, 2))
        added = [
            (random.choice(["M", "V"]), a, np.clip(a + b, 0, 12)) for a, b in zip(starts, steps, strict=True)
        ]
        added = [line for line in added if np.abs(line[1] - line[2]).all()]
        pattern, lines = edits.add_lines(pattern, draw(*added)).pattern, lines + added
    afresh = planarize(draw(*lines), 0.0).pattern
    assert real_edges(pattern) == real_edges(afresh)
    assert (pattern.face_count, len(pattern.edges)) == (afresh.face_count, len(afresh.edges))

    # A line in general position leaves no trace when it is erased.
    stroke = Drawing(random.uniform(-1, 13, (1, 2, 2)), np.array(["U"]), np.zeros(1))
    crossed = edits.add_lines(pattern, stroke)
    healed = edits.remove_edges(crossed.pattern, crossed.drawn >= 0).pattern
    assert real_edges(healed) == real_edges(afresh) != real_edges(crossed.pattern)
    assert healed.face_count == afresh.face_count
