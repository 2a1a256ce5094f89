"""Each axiom against its definition, with reflections worked out in complex numbers."""

import numpy as np
import pytest

from creaselab_mesh import axioms
from creaselab_mesh.errors import InputError

TOLERANCE, EXACT = 1e-6, 1e-7
X_AXIS, Y_AXIS = [(0, 0), (1, 0)], [(0, 0), (0, 1)]


def solve(axiom, *given):
    return axiom(*(np.array(each, float) for each in given), TOLERANCE)


def z(point):
    return complex(*point)


def folded(point, fold):
    a, b = map(z, fold)
    return a + (b - a) * ((z(point) - a) / (b - a)).conjugate()


def height(place, line):
    a, b = map(z, line)
    return ((place - a) / (b - a)).imag * abs(b - a)


def cosine(one, other):
    turn = (z(one[1]) - z(one[0])) / (z(other[1]) - z(other[0]))
    return turn.real / abs(turn)


def cases(*shapes, count=150):
    """Half are in general position; the rest are on a small grid, where coincidences are the rule."""
    random = np.random.default_rng(5)
    for number in range(count):
        given = [random.random(shape) if number % 2 else random.integers(0, 3, shape) / 2 for shape in shapes]
        if all(each.ndim == 1 or np.ptp(each, axis=0).any() for each in given):
            yield bool(number % 2), given


def solved(axiom, *shapes, count=150):
    for general, given in cases(*shapes, count=count):
        try:
            yield general, given, solve(axiom, *given)
        except InputError:
            assert not general


POINT, LINE = (2,), (2, 2)


def test_first_passes_through_both_points():
    for _, (p, q), (fold,) in solved(axioms.through_points, POINT, POINT):
        assert abs(height(z(p), fold)) + abs(height(z(q), fold)) < EXACT


def test_second_puts_one_point_on_the_other():
    for _, (p, q), (fold,) in solved(axioms.point_to_point, POINT, POINT):
        assert abs(folded(p, fold) - z(q)) < EXACT


def test_third_puts_one_line_on_the_other():
    for _, (one, other), folds in solved(axioms.line_to_line, LINE, LINE):
        assert len(folds) == (1 if abs(cosine(one, other)) > 1 - 1e-15 else 2)
        assert len(folds) == 1 or abs(cosine(*folds)) < EXACT
        assert all(abs(height(folded(end, fold), other)) < EXACT for fold in folds for end in one)


def test_third_stays_exact_for_lines_that_are_nearly_parallel():
    other = [(0, 1), (1, 1 + 1e-8)]
    fold = solve(axioms.line_to_line, X_AXIS, other)[0]
    assert max(abs(height(folded(end, fold), other)) for end in X_AXIS) < 1e-12


def test_fourth_is_perpendicular_through_the_point():
    for _, (p, line), (fold,) in solved(axioms.perpendicular_through, POINT, LINE):
        assert abs(height(z(p), fold)) + abs(cosine(fold, line)) < EXACT


def test_fifth_puts_the_point_on_the_line_about_the_pivot():
    counts = set()
    for _, (p, line, pivot), folds in solved(axioms.point_to_line_through, POINT, LINE, POINT):
        spare = abs(z(p) - z(pivot)) - abs(height(z(pivot), line))
        assert len(folds) == (1 if abs(spare) < EXACT else 2 if spare > 0 else 0)
        assert len(folds) < 2 or abs(cosine(*folds)) < 1 - EXACT
        assert all(abs(height(folded(p, fold), line)) + abs(height(z(pivot), fold)) < EXACT for fold in folds)
        counts.add(len(folds))
    assert counts == {0, 1, 2}


def count_by_sweeping(p, line, q, other):
    """Slides p's image along its line, and counts how often q's image crosses the other line."""
    a, b = map(z, line)
    images = a + (b - a) * np.tan(np.linspace(-np.pi / 2, np.pi / 2, 40_001)[1:-1])
    middles, along = (images + z(p)) / 2, 1j * (images - z(p))
    heights = height(middles + along * ((z(q) - middles) / along).conjugate(), other)
    return np.count_nonzero(np.diff(heights[abs(heights) > EXACT] > 0))


def test_sixth_puts_both_points_on_their_lines_in_every_way():
    counts = set()
    for general, (p, line, q, other), folds in solved(
        axioms.points_to_lines, POINT, LINE, POINT, LINE, count=600
    ):
        for fold in folds:
            assert abs(height(folded(p, fold), line)) + abs(height(folded(q, fold), other)) < EXACT
        if general:
            assert len(folds) == count_by_sweeping(p, line, q, other)
        else:
            assert len(folds) == len(solve(axioms.points_to_lines, q, other, p, line))
            assert height(z(p), line) == 0 or len(folds) >= count_by_sweeping(p, line, q, other)
        counts.add(len(folds))
    assert counts == {0, 1, 2, 3}


def test_sixth_doubles_the_cube():
    """Messer's construction: the corner lands where it divides the side as 1 to the cube root of 2."""
    folds = solve(axioms.points_to_lines, (1, 0), Y_AXIS, (1, 1 / 3), [(0, 2 / 3), (1, 2 / 3)])
    (landing,) = (folded((1, 0), fold).imag for fold in folds)
    assert (1 - landing) / landing == pytest.approx(2 ** (1 / 3), abs=1e-12)


def test_sixth_gives_a_repeated_root_once():
    """The parabolas y = x^2 / 4 and y = -x^2 / 4 touch at the origin, and share only that tangent."""
    (fold,) = solve(axioms.points_to_lines, (0, 1), [(0, -1), (1, -1)], (0, -1), [(0, 1), (1, 1)])
    assert fold[:, 1] == pytest.approx(0, abs=1e-12)


def test_seventh_puts_the_point_on_the_line_along_the_rail():
    for _, (p, line, rail), folds in solved(axioms.point_to_line_perpendicular, POINT, LINE, LINE):
        assert len(folds) == (abs(cosine(line, rail)) < 1 - 1e-15)
        assert all(abs(height(folded(p, fold), line)) + abs(cosine(fold, rail)) < EXACT for fold in folds)


@pytest.mark.parametrize(
    ("axiom", "given"),
    [
        (axioms.through_points, [(1, 1), (1, 1)]),
        (axioms.point_to_point, [(1, 1), (1, 1 + 1e-9)]),
        (axioms.line_to_line, [X_AXIS, [(5, 0), (3, 0)]]),
        (axioms.perpendicular_through, [(1, 1), [(0, 0), (0, 0)]]),
        (axioms.point_to_line_through, [(1, 0), X_AXIS, (1, 0)]),
        (axioms.points_to_lines, [(0, 1), X_AXIS, (0, 1), X_AXIS]),
        (axioms.points_to_lines, [(0, 0), X_AXIS, (0, 0), Y_AXIS]),
        (axioms.points_to_lines, [(1, 0), X_AXIS, (0, 1), [(0, 1), (1, 1)]]),
        (axioms.point_to_line_perpendicular, [(2, 0), X_AXIS, [(0, 1), (1, 1)]]),
    ],
)
def test_endlessly_many_folds_are_refused(axiom, given):
    with pytest.raises(InputError, match=r"same|no one fold"):
        solve(axiom, *given)
