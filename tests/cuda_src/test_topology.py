import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from creaselab_kernels import _topology


@given(st.integers(1, 80), st.integers(0, 100), st.integers(0, 999))
def test_components_match_scipys(count, pair_count, seed):
    pairs = np.random.default_rng(seed).integers(count, size=(pair_count, 2))
    _, labels = connected_components(
        coo_array((np.ones(pair_count), pairs.T), (count, count)), directed=False
    )
    assert (_topology.components(count, pairs) == np.unique(labels, return_index=True)[1][labels]).all()


@given(st.integers(4, 60), st.integers(1, 400), st.integers(0, 999))
def test_a_tile_holds_the_elements_at_its_vertices_and_no_others(count, slot_budget, seed):
    random = np.random.default_rng(seed)
    stencils = [np.argsort(random.random((count, count)))[:, :arity].astype(np.int32) for arity in (2, 4)]
    starts, rows, elements, *_ = _topology.tile(stencils, [count], slot_budget)
    assert (starts[0], starts[-1]) == (0, count)
    for table, stencil in enumerate(stencils):
        bounds = rows.reshape(-1, 2)[:, table]
        for tile in range(len(starts) - 1):
            touching = ((stencil >= starts[tile]) & (stencil < starts[tile + 1])).any(axis=1)
            assert set(elements[table][bounds[tile] : bounds[tile + 1]]) == set(np.flatnonzero(touching))


@pytest.mark.parametrize("index", [-1, 3])
def test_indices_out_of_range_are_refused(index):
    with pytest.raises((ValueError, IndexError)):
        _topology.components(3, np.array([[0, index]]))
    with pytest.raises((ValueError, IndexError)):
        _topology.tile([np.array([[0, index]])], [3], 100)


@given(st.integers(1, 12), st.integers(0, 100), st.integers(0, 999))
def test_pairs_are_found_where_a_list_has_them_first(count, row_count, seed):
    random = np.random.default_rng(seed)
    table, wanted = (random.integers(-1, count, size=(rows, 2)) for rows in (row_count, 50))
    listed = table.tolist()
    expected = [listed.index(pair) if pair in listed else -1 for pair in wanted.tolist()]
    assert _topology.find_pairs(table, wanted).tolist() == expected
