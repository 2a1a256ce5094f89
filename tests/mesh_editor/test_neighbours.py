import numpy as np
import pytest
import shapely

from creaselab_mesh import neighbours
from creaselab_mesh.neighbours import nearby_edges


def pairs_of(places, edges, reach):
    return np.concatenate(list(nearby_edges(places, edges, reach)), axis=1).T


@pytest.mark.parametrize("reach", [0, 0.01, 0.2])
@pytest.mark.parametrize("seed", range(4))
def test_hubs_lose_no_pair(monkeypatch, seed, reach):
    monkeypatch.setattr(neighbours, "FEWEST_SPOKES", 20)
    monkeypatch.setattr(neighbours, "PAIRS_IN_A_BATCH", 50)
    random = np.random.default_rng(seed)
    # On a grid, many edges are in line with a hub or pass through it.
    points = random.permutation(np.mgrid[:15, :15].reshape(2, -1).T)[:160] / 14
    spokes = [(0, tip) for tip in range(1, 40)] + [(tip, 1) for tip in range(30, 70)]
    edges = np.array(spokes + [(end, end + 1) for end in range(60, 159)])
    lines, ends = shapely.linestrings(points[edges]), shapely.points(points[edges])
    shared = edges[:, None, :, None] == edges[None, :, None, :]
    tip_near = (shapely.distance(ends[:, None], lines[None, :, None]) <= reach) & ~shared.any(axis=3)
    apart = ~shared.any(axis=(2, 3))
    wanted = tip_near.any(axis=2) | (apart & (shapely.distance(lines[:, None], lines) <= reach))
    found = np.zeros(wanted.shape, int)
    np.add.at(found, tuple(pairs_of(points @ (1, 1j), edges, reach + 1e-12).T), 1)
    found += found.T
    assert found[wanted].all()
    assert found[apart].max() == 1


def test_the_pairs_of_a_fan_grow_with_its_spokes():
    count = 2000
    tips = np.arange(1, count + 1)
    places = np.append(0, np.exp(2j * np.pi * tips / count))
    edges = np.concatenate([np.column_stack([0 * tips, tips]), np.column_stack([tips, np.roll(tips, 1)])])
    assert len(pairs_of(places, edges, 1e-4)) < 10 * count
