"""Simple folds the slow way: a list of polygons from the bottom up, each with its own mirror images."""

import numpy as np
import shapely

SPECK = 1e-9


def mapped(matrix, shape):
    return shapely.transform(shape, lambda points: points @ matrix[:2, :2].T + matrix[:2, 2])


def mirror(start, end):
    normal = np.array([start[1] - end[1], end[0] - start[0]]) / np.hypot(*(end - start))
    matrix = np.eye(3)
    matrix[:2, :2] -= 2 * np.outer(normal, normal)
    matrix[:2, 2] = 2 * (normal @ start) * normal
    return matrix


class Stack:
    def __init__(self):
        self.layers = [(shapely.box(0, 0, 1, 1), np.eye(3))]
        """Each piece of the sheet, and the map that takes it to the model."""

    def fold(self, start, end, flap, valley, all_layers):
        """The outermost flap at a point: from the top for a valley, and from the back for a mountain."""
        way = (end - start) / np.hypot(*(end - start))
        normal = np.array([-way[1], way[0]])
        normal *= np.sign((flap - start) @ normal)
        half = shapely.Polygon(start + 50 * np.array([-way, way, way + normal, normal - way]))
        pieces, beyond = [], []
        for piece, matrix in self.layers if valley else self.layers[::-1]:
            side = mapped(np.linalg.inv(matrix), half)
            for part, is_beyond in ((piece - side, False), (piece & side, True)):
                if part.area > SPECK:
                    beyond += [len(pieces)] * is_beyond
                    pieces.append((part, matrix))
        seen = [mapped(matrix, part) for part, matrix in pieces]

        def drags(one, other):
            if (seen[one].buffer(-1e-7) & seen[other]).area > 0 and (all_layers or other > one):
                return True
            return (pieces[one][0].buffer(1e-7) & pieces[other][0].boundary).length > 1e-5

        moving = [[row for row in beyond if seen[row].contains(shapely.Point(flap))][-1]]
        for one in moving:
            moving += [other for other in beyond if other not in moving and drags(one, other)]
        layers = [piece for row, piece in enumerate(pieces) if row not in moving]
        layers += [(pieces[row][0], mirror(start, end) @ pieces[row][1]) for row in sorted(moving)[::-1]]
        self.layers = layers if valley else layers[::-1]

    def locate(self, point):
        _, matrix = min(self.layers, key=lambda layer: layer[0].distance(shapely.Point(point)))
        return (matrix @ [*point, 1])[:2]

    def pierced(self, place):
        """The points of the sheet that lie at a place of the model, from the bottom up."""
        points = [(piece, np.linalg.solve(matrix, [*place, 1])[:2]) for piece, matrix in self.layers]
        return [point for piece, point in points if piece.contains(shapely.Point(point))]

    def corners(self):
        return np.vstack([shapely.get_coordinates(mapped(matrix, piece)) for piece, matrix in self.layers])
