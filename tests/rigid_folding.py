"""Folds a pattern with rigid faces and no solver, by turning each about the crease to its neighbour."""

import numpy as np
from scipy.spatial.transform import Rotation


def fold_rigidly(pattern):
    """The folded vertices, and the widest tear between faces as a share of the sheet (0 if compatible)."""
    flat = np.pad(pattern.vertices, ((0, 0), (0, 1)))
    neighbours = [[] for _ in pattern.faces]
    for (a, b), (left, right), angle in zip(pattern.edges, pattern.edge_faces, pattern.angles, strict=True):
        if min(left, right) >= 0:
            neighbours[right].append((left, a, b, angle))
            neighbours[left].append((right, b, a, angle))

    order, placed = [0], {0: (np.eye(3), np.zeros(3))}
    for face in order:
        turn, shift = placed[face]
        for other, a, b, angle in neighbours[face]:
            if other not in placed:
                axis = (flat[b] - flat[a]) / np.linalg.norm(flat[b] - flat[a])
                onward = turn @ Rotation.from_rotvec(angle * axis).as_matrix()
                placed[other] = (onward, shift + (turn - onward) @ flat[a])
                order.append(other)

    images = np.concatenate(
        [flat[loop] @ placed[f][0].T + placed[f][1] for f, loop in enumerate(pattern.faces)]
    )
    folded = np.empty_like(flat)
    folded[pattern.face_vertices] = images
    return folded, np.linalg.norm(images - folded[pattern.face_vertices], axis=1).max() / pattern.size
