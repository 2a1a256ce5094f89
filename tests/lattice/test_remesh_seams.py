from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from adaptive_sheets import check_manifold, edge_sizes, laid_flat, panels, shuffled, uniform, wrinkled
from creaselab_lattice.remesh.remesher import remesh
from creaselab_lattice.remesh.sheet import AdaptiveSheet
from creaselab_lattice.remesh.sizing import Sizing
from sheets import sheet

SIZING = Sizing(0.04, 0.9)


def sewn(cloth, *seams):
    """Each seam is two lists of vertices."""
    labels = np.repeat(np.arange(len(seams)), [len(first) for first, _ in seams])
    return replace(cloth, stitches=np.vstack([np.column_stack(seam) for seam in seams]), seams=labels)


def sleeve():
    cloth, (front, back) = panels((1, 1), (1, 1), cells=(1, 2))
    return sewn(cloth, (front[-1], back[0]), (front[0], back[-1]))


def tube():
    cloth, (grid,) = panels((1, 1), cells=(1, 1))
    return sewn(cloth, (grid[0], grid[-1]))


def three_layers():
    cloth, (a, b, c) = panels((1, 1), (1, 1), (1, 1))
    return sewn(cloth, (a[0], b[0]), (b[0], c[0]), (a[-1], b[-1]))


def pocket():
    cloth, (shirt, patch) = panels((1, 1), (0.5, 1), cells=(2, 4))
    return sewn(cloth, (shirt[1, 1:4], patch[0, 1:4]))


@given(
    st.sampled_from([sleeve, tube, three_layers, pocket]),
    st.lists(st.integers(0, 999), min_size=2, max_size=4),
)
@example(tube, [433, 239, 762])
@example(sleeve, [710, 959, 636])
@settings(max_examples=20)
def test_seams_stay_closed_and_coarsen_again(garment, seeds):
    cloth = first = remesh(garment(), SIZING).sheet
    for seed in seeds:
        before = shuffled(wrinkled(cloth, seed), seed)
        result = remesh(before, SIZING)
        cloth, points = result.sheet, result.sheet.mesh.points
        check_manifold(cloth.mesh)
        assert edge_sizes(cloth.mesh, result.field).max() <= 1 + 1e-8
        ends = points[cloth.stitches]
        assert np.array_equal(ends[:, 0, 1], ends[:, 1, 1])
        assert np.array_equal(result.stitches.averaged(before.mesh.points[before.stitches]), ends)
        assert len(np.unique(cloth.stitches, axis=0)) == len(cloth.stitches)
        for seam in np.unique(cloth.seams):
            # Each side is one unbroken chain of edges, of the same length as at first.
            for side in (0, 1):
                now, then = (each.stitches[each.seams == seam, side] for each in (cloth, first))
                chain = np.isin(cloth.mesh.edges, now).all(axis=1)
                assert chain.sum() == len(now) - 1
                assert cloth.mesh.lengths[chain].sum() == pytest.approx(np.ptp(first.mesh.points[then, 1]))
    fine = remesh(cloth, SIZING, field=uniform(cloth, 0.06)).sheet
    assert len(fine.stitches) > 3 * len(first.stitches)
    assert len(remesh(laid_flat(fine), SIZING).sheet.stitches) <= np.ceil(1.5 * len(first.stitches))


def test_refining_one_side_splits_the_other():
    cloth = sleeve()
    in_front = np.arange(len(cloth.positions)) < len(cloth.positions) / 2
    field = np.where(in_front[:, None, None], uniform(cloth, 0.07), uniform(cloth, 0.9))
    after = remesh(cloth, SIZING, field=field).sheet
    assert len(np.unique(after.stitches[:, 1])) == len(after.stitches) >= 2 * 15


def test_where_the_other_edge_is_too_short_to_split_one_of_its_ends_takes_the_stitch():
    cloth, (long, short) = panels((1, 1), (0.03, 0.03))
    cloth = sewn(cloth, (long[0], short[0]))
    result = remesh(cloth, SIZING, field=uniform(cloth, 0.13))
    gathered = result.sheet
    assert len(gathered.stitches) >= 9
    assert set(result.vertices.sources[gathered.stitches[:, 1]]) == set(short[0])
    ends = gathered.mesh.points[gathered.stitches][..., 1] / [1, 0.03]
    assert np.abs(ends[:, 0] - ends[:, 1]).max() < 0.5
    assert len(remesh(gathered, SIZING).sheet.stitches) == 3


def test_a_dart_is_sewn_up_to_its_tip():
    points = [(0, 0), (-0.2, 1), (-1, 1), (-1, -0.5), (1, -0.5), (1, 1), (0.2, 1)]
    mesh = replace(sheet(points, [(0, k, k + 1) for k in range(1, 6)]), pattern_faces=np.zeros(5, int))
    cloth = sewn(AdaptiveSheet.of(mesh), ([0, 1], [0, 6]))
    fine = remesh(cloth, SIZING, field=uniform(cloth, 0.1)).sheet
    coarse = remesh(fine, SIZING).sheet
    for each in (fine, coarse):
        check_manifold(each.mesh)
        left, right = each.mesh.points[each.stitches.T]
        assert np.array_equal(left * [-1, 1], right)
        assert (right[:, 0] >= 0).all()
    assert len(fine.stitches) > 10
    assert len(coarse.stitches) <= 4


def test_an_edge_across_a_sewn_corner_is_no_seam():
    cloth, (top, bottom) = panels((1, 1), (1, 1), cells=(1, 1))
    rim = [top.ravel(), bottom.ravel()]
    cushion = remesh(sewn(cloth, rim), SIZING, field=uniform(cloth, 0.2)).sheet
    on_border = np.unique(cushion.mesh.edges[cushion.mesh.assignments == "B"])
    assert np.array_equal(np.sort(cushion.stitches.ravel()), on_border)
