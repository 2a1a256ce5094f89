"""Draws the flex shapes side by side: `./run python benchmarks/flex_shapes.py docs/images/flex.png`."""

from __future__ import annotations

import sys

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy.spatial.transform import Rotation

from creaselab.formats.figures.pictures import Z_UP, mesh_surface
from creaselab.render.camera import fit_camera, orbit
from creaselab.render.raster import DARK_INK, draw_surface
from creaselab_kernels.cpu import Cpu
from creaselab_lattice.skin.settings import DEFAULT_TORQUE, FLEX_SHAPES, Settings
from creaselab_lattice.skin.skin import Pose, Skin
from creaselab_lattice.skin.solver import SkinSolver
from creaselab_mesh.arrays import Floats
from posing import limb

CELL, LABEL = 300, 36
TURNS = (0, 0, -110), (0, 150, 0)
COLOUR = np.array((240, 170, 120), np.uint8)


def shapes(skin: Skin, turn: tuple[int, int, int]) -> dict[str, Floats]:
    rotation, elbow = Rotation.from_rotvec(turn, degrees=True).as_matrix(), skin.heads[1]
    pose = Pose(np.array([np.eye(3, 4), np.column_stack([rotation, elbow - rotation @ elbow])]))
    found = {"springs off": skin.skinned(pose)}
    for flex in FLEX_SHAPES:
        solver = SkinSolver(Cpu(), skin, Settings((flex,) * 2, (DEFAULT_TORQUE,) * 2))
        solver.set_pose(pose, afresh=True)
        solver.advance(500)
        found[flex] = solver.positions()
    return {name: positions @ Z_UP for name, positions in found.items()}


def main() -> None:
    skin = limb(1200, 2)
    sheet = Image.new("RGB", (CELL * (len(FLEX_SHAPES) + 1), CELL * len(TURNS) + LABEL), "white")
    for row, turn in enumerate(TURNS):
        named = shapes(skin, turn)
        camera = fit_camera(orbit(0, 0), list(named.values()), CELL, CELL)
        for column, (name, positions) in enumerate(named.items()):
            pixels = np.full((CELL, CELL, 3), 255, np.uint8)
            surface = mesh_surface(
                positions, skin.triangles, np.arange(len(positions)), np.arange(len(skin.triangles))
            )
            draw_surface(pixels, surface, camera, COLOUR, COLOUR, np.array(DARK_INK, np.uint8))
            sheet.paste(Image.fromarray(pixels), (column * CELL, row * CELL + LABEL))
            if not row:
                middle = (column + 0.5) * CELL, LABEL / 2
                ImageDraw.Draw(sheet).text(middle, name, DARK_INK, ImageFont.load_default(22), "mm")
    sheet.quantize(128).save(sys.argv[1], optimize=True)


if __name__ == "__main__":
    main()
