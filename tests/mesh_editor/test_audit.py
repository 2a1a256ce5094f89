from dataclasses import replace

import numpy as np
import pytest

from creaselab_mesh.audit import audit
from creaselab_mesh.pattern import Pattern

CORNERS = [(0, 0), (4, 0), (4, 4), (0, 4)]
RIM = [(0, 1), (1, 2), (2, 3), (3, 0)]


def pattern(vertices=CORNERS, edges=(*RIM, (0, 2)), letters="BBBBF", faces=((0, 1, 2), (0, 2, 3))):
    starts = np.cumsum([0, *map(len, faces)])
    arrays = np.array(vertices, float), np.array(edges), np.array(list(letters)), np.zeros(len(edges))
    return Pattern(*arrays, starts, np.concatenate(faces))


def test_a_valid_pattern_passes():
    assert audit(pattern()) is None


@pytest.mark.parametrize(
    ("faulty", "words"),
    [
        (pattern(vertices=[*CORNERS[:3], (np.nan, 4)]), "vertex 3 is not finite"),
        (pattern(vertices=[*CORNERS, (1, 2)]), "vertex 4 has no edge"),
        (pattern(vertices=[*CORNERS[:3], (0, 0)]), "edge 3 has no length"),
        (pattern(vertices=[*CORNERS[:3], (2, 2)]), "touches edge"),
        (pattern(edges=[*RIM, (0, 7)]), "edge 4 names no vertex"),
        (pattern(edges=[*RIM, (0, 2), (2, 0)], letters="BBBBFF"), "edge 5 repeats"),
        (pattern(edges=[*RIM, (0, 2), (1, 3)], letters="BBBBFF"), "edges 4 and 5 cross"),
        (pattern(faces=[(0, 1, 3), (1, 2, 3)]), "face 0 has a side that is no edge"),
        (pattern(faces=[(0, 1, 2), (3, 2, 0)]), "face 1 is not counterclockwise"),
        (pattern(faces=[(0, 1, 2), (0, 1, 2)]), "face 0 overlaps"),
        (pattern(faces=[(0, 1, 2, 3)]), "face 0 has an edge inside"),
        (pattern([*CORNERS, (1, 1), (2, 2)], [*RIM, (4, 5)], faces=[(0, 1, 2, 3)]), "face 0 has an island"),
        (pattern(faces=[(0, 1, 2)]), "edge 2 touches no face"),
        (pattern(letters="BMBBF"), "edge 1 has paper on one side"),
        (pattern(letters="BBBBB"), "edge 4 is a border with paper on both"),
        (replace(pattern(letters="BBBBM"), angles=np.array([0, 0, 0, 0, 1.0])), "angle of edge 4"),
    ],
)
def test_each_fault_is_named(faulty, words):
    assert words in audit(faulty)
