"""Looks face on at a `fold` result that lies flat, and says which face `layers` expects at each pixel."""

import numpy as np
import shapely

import creaselab
from creaselab.render.camera import fit_camera
from creaselab.render.shot import Look, Shape, Shot, SoftwarePainter
from creaselab.render.surface import build_surface

COLOURS = (200, 0, 0), (0, 200, 0)


def woven():
    """A square twist, whose four flaps each lie on the next."""
    return creaselab.generate("square-twist", cells=(1, 1))


class FaceOn:
    """Faces with odd numbers are tinted as rigid, so that a wrong face shows even with the right side up."""

    def __init__(self, model, front, size=240, change=lambda layers: layers):
        flat, mesh, positions = creaselab.layers(model.design), model._folded.mesh, model.positions
        points = mesh.points / mesh.scale + mesh.origin
        planar = flat._reflection.moved(points[mesh.triangles], mesh.pattern_faces[:, None]).reshape(-1, 2)
        placing = np.linalg.lstsq(np.c_[planar, np.ones(len(planar))], positions[mesh.triangles.ravel()])[0]
        left, _, right = np.linalg.svd(placing[:2], full_matrices=False)
        x, y = (left @ right) * [[1 if front else -1], [1]]
        camera = fit_camera(np.array([x, y, np.cross(x, y)]), [positions], size, size)
        surface = build_surface(mesh, positions, 100, change(model._folded.layers_of(positions)))
        shape = Shape(mesh, surface, model.strains, mesh.pattern_faces % 2 == 1)
        self.shot = Shot(shape, Look(COLOURS), camera, (size, size), (255, 255, 255))

        places = np.random.default_rng(0).uniform(planar.min(axis=0), planar.max(axis=0), (1500, 2))
        stacks = [flat.stack_at(*place) for place in places]
        ends = [stack[-1 if front else 0] if stack else -1 for stack in stacks]
        clearance = 3 / (camera.zoom * mesh.scale)
        faces = shapely.make_valid([shapely.Polygon(polygon) for polygon in flat.polygons])
        kept = []
        for row, face in enumerate(ends):
            disc = shapely.Point(places[row]).buffer(clearance, 2)
            if face >= 0 and faces[face].contains(disc):
                over = flat.orders[flat.orders[:, int(front)] == face, int(not front)]
                kept += [] if shapely.intersects(faces[over], disc).any() else [row]
        self.faces = np.array(ends)[kept]
        self.pixels = camera.project(np.c_[places[kept], np.ones(len(kept))] @ placing)[:, :2]
        some_triangle = np.unique(mesh.pattern_faces, return_index=True)[1][self.faces]
        self._colours = self.shot.colours()[(flat.front_up[self.faces] != front).astype(int), some_triangle]

    def software(self):
        return SoftwarePainter().paint(self.shot, draft=False)

    def wrong(self, image):
        """How many of the pixels have another hue than their face's."""
        found = image[self.pixels[:, 1].astype(int), self.pixels[:, 0].astype(int), :3].astype(float)
        hues = [each / np.linalg.norm(each, axis=1, keepdims=True) for each in (found, self._colours * 1.0)]
        return int((np.linalg.norm(hues[0] - hues[1], axis=1) > 0.03).sum())
