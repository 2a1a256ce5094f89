import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import bsr_array, csr_array

from creaselab_kernels import _cholesky
from creaselab_kernels._cholesky import Cholesky

builds = pytest.mark.parametrize("build", _cholesky.builds())


def random_system(count, pairs, random):
    """The pattern, the blocks, and the same matrix in full. It is positive definite."""
    upper = np.eye(count, dtype=bool)
    upper[pairs.min(axis=1), pairs.max(axis=1)] = True
    dense = random.normal(size=(3 * count, 3 * count)) * np.kron(upper, np.ones((3, 3)))
    dense += dense.T
    dense += np.diag(abs(dense).sum(axis=1) - 2 * np.minimum(dense.diagonal(), 0))
    rows, columns = np.nonzero(upper)
    blocks = dense.reshape(count, 3, count, 3)[rows, :, columns]
    return (np.searchsorted(rows, np.arange(count + 1)), columns), blocks, dense


def check_against_dense(count, pairs, build, random):
    pattern, blocks, dense = random_system(count, pairs, random)
    solver = Cholesky(*pattern, build)
    for shifts in (random.uniform(0, 5, count), np.zeros(count)):
        assert solver.factorise(blocks, shifts)
        right_side = random.normal(size=(count, 4))
        expected = np.linalg.solve(dense + np.diag(np.repeat(shifts, 3)), right_side[:, :3].ravel())
        found = solver.solve(right_side).reshape(-1, 4)
        assert np.allclose(found[:, :3].ravel(), expected, rtol=0, atol=1e-12 * abs(expected).max())
        assert not found[:, 3].any()


@builds
@given(st.integers(1, 33), st.sampled_from([0, 0.5, 2, 5, 40]), st.integers(1, 4), st.integers(0, 999))
def test_random_patterns_in_several_pieces(build, count, pairs_for_each, pieces, seed):
    random = np.random.default_rng(seed)
    pairs = random.integers(count, size=(int(pairs_for_each * count), 2))
    check_against_dense(count, pairs[np.ptp(pairs, axis=1) % pieces == 0], build, random)


def grid_pairs(side):
    index = np.arange(side**2).reshape(side, side)
    neighbours = (index[:-1], index[1:]), (index[:, :-1], index[:, 1:]), (index[:-2, :-1], index[2:, 1:])
    return np.concatenate([np.column_stack([a.ravel(), b.ravel()]) for a, b in neighbours])


@builds
@pytest.mark.parametrize(
    "pairs",
    [
        grid_pairs(16),
        np.column_stack([np.zeros(200, int), np.arange(200)]),
        np.transpose(np.triu_indices(90)),
        np.transpose(np.triu_indices(200)),
    ],
    ids=["grid", "star", "full", "large but with no separator"],
)
def test_larger_patterns(build, pairs):
    check_against_dense(pairs.max() + 1, pairs, build, np.random.default_rng(0))


def large_system(pieces):
    """Squares of 70 x 70 vertices, which are large enough to be dissected and shared among threads."""
    index = np.arange(pieces * 70**2).reshape(pieces, 70, 70)
    reaches = (0, 1), (1, 0), (1, 1), (2, 1), (1, 2), (2, 0), (0, 2)
    pairs = [(index[:, : 70 - i, : 70 - j].ravel(), index[:, i:, j:].ravel()) for i, j in reaches]
    rows, columns = np.hstack([*pairs, (index.ravel(), index.ravel())])
    pattern = csr_array((np.ones(len(rows)), (rows, columns)))
    blocks = np.random.default_rng(0).uniform(-1, 1, (len(rows), 3, 3))
    diagonal = pattern.indptr[:-1]
    blocks[diagonal] = 0
    upper = bsr_array((blocks, pattern.indices, pattern.indptr))
    return (pattern.indptr, pattern.indices), blocks, upper + upper.T


@pytest.mark.parametrize("pieces", [1, 2])
@pytest.mark.parametrize("signed", [False, True])
def test_a_large_matrix_is_solved_alike_by_any_number_of_threads(pieces, signed):
    pattern, blocks, matrix = large_system(pieces)
    count, random = len(pattern[0]) - 1, np.random.default_rng(1)
    shifts = 45.0 * random.choice([-1, 1] if signed else [1], count)
    right_side, solutions = random.normal(size=(count, 4)), []
    for threads in (1, 2, 5):
        solver = Cholesky(*pattern, _cholesky.builds()[0], threads)
        assert not solver.factorise(blocks, np.where(np.arange(count) == count // 2, -45.0, 45.0))
        if signed:
            assert solver.factorise_indefinite(blocks, shifts) == 3 * (shifts < 0).sum()
        else:
            assert solver.factorise(blocks, shifts)
        solutions.append(solver.solve(right_side))
    found = solutions[0].reshape(-1, 4)[:, :3].ravel()
    assert abs(matrix @ found + np.repeat(shifts, 3) * found - right_side[:, :3].ravel()).max() < 1e-12
    assert all(np.array_equal(each, solutions[0]) for each in solutions)


def test_dissection_keeps_a_large_factor_cheap():
    """George's order takes 829/84 k^3 products on a k x k grid. Here each separator is twice as wide."""
    assert Cholesky(*large_system(1)[0], "portable").products < 829 / 84 * (2 * 70) ** 3


@builds
def test_only_positive_definite_matrices_are_factorised(build):
    pattern, blocks, dense = random_system(25, grid_pairs(5), np.random.default_rng(0))
    solver, lowest = Cholesky(*pattern, build), np.linalg.eigvalsh(dense)[0]
    for shift in (-1.001 * lowest, np.nan):
        assert solver.factorise(blocks, np.full(25, -0.999 * lowest))
        assert not solver.factorise(blocks, np.full(25, shift))
        with pytest.raises(ValueError, match="no factor"):
            solver.solve(np.ones((25, 4)))


@pytest.mark.parametrize(
    ("row_starts", "columns"),
    [([0], []), ([0, 1, 2], [0, 0]), ([0, 2, 3], [0, 2, 1]), ([0, 5, 2], [0, 1]), ([0, 3, 4], [0, 1, 1, 1])],
)
def test_bad_patterns_are_refused(row_starts, columns):
    with pytest.raises(ValueError, match="diagonal"):
        Cholesky(np.array(row_starts), np.array(columns, int), "portable")


def test_arrays_of_the_wrong_size_are_refused():
    solver = Cholesky(np.array([0, 1]), np.array([0]), "portable")
    with pytest.raises(ValueError, match="does not fit"):
        solver.factorise(np.ones((2, 3, 3)), np.ones(1))
    assert solver.factorise(np.eye(3)[None], np.ones(1))
    with pytest.raises(ValueError, match="does not fit"):
        solver.solve(np.ones((2, 4)))


@builds
@pytest.mark.parametrize("share", [0.0, 0.02, 0.5, 1.0])
def test_an_indefinite_matrix_is_solved_and_its_negative_eigenvalues_counted(build, share):
    random = np.random.default_rng(0)
    pattern, blocks, dense = random_system(100, grid_pairs(10), random)
    eigenvalues = np.linalg.eigvalsh(dense)
    shift = np.quantile(eigenvalues, share) + 1e-3
    solver, right_side = Cholesky(*pattern, build), random.normal(size=(100, 4))
    assert solver.factorise_indefinite(blocks, np.full(100, -shift)) == (eigenvalues < shift).sum()
    found = solver.solve(right_side).reshape(-1, 4)[:, :3].ravel()
    assert dense @ found - shift * found == pytest.approx(right_side[:, :3].ravel(), abs=1e-7)
    assert solver.factorise_indefinite(0 * blocks, np.zeros(100)) == -1
    assert not solver.factorise(blocks, np.full(100, -shift))


@pytest.mark.skipif("avx512" not in _cholesky.builds(), reason="this processor has no AVX-512")
@pytest.mark.parametrize("shift", [0.0, -60.0])
def test_wider_registers_change_no_bit(shift):
    random = np.random.default_rng(0)
    pattern, blocks, _ = random_system(400, grid_pairs(20), random)
    right_side, shifts, found = random.normal(size=(400, 4)), np.full(400, shift), []
    for build in ("avx2", "avx512"):
        solver = Cholesky(*pattern, build)
        assert (solver.factorise_indefinite if shift else solver.factorise)(blocks, shifts) > 0
        found.append(solver.solve(right_side))
    assert np.array_equal(*found)
