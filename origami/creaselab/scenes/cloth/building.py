"""From a scene's meshed bodies to cloth, and its first moment."""

from __future__ import annotations

import math
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from creaselab.scenes.cloth.keys import Move, Obstacle, Wind
from creaselab.scenes.contact import TOUCHING
from creaselab.scenes.files import in_file
from creaselab.scenes.keys import AXES, KeyFault, under
from creaselab.scenes.layout import numbered
from creaselab.scenes.loading import FIRM_SUPPORT
from creaselab.scenes.parts import Part
from creaselab.scenes.schema import Scene
from creaselab.scenes.shapes import Shape, checked_size
from creaselab.scenes.structure import FIRM_SEAM, Structure
from creaselab_lattice import obstacles
from creaselab_lattice.cloth import primitives
from creaselab_lattice.cloth.colliders import Collider, Pose, Track, turned
from creaselab_lattice.cloth.model import Cloth, Hold, Moment, Stuff, Tack
from creaselab_lattice.cloth.self_contact import tightness
from creaselab_lattice.cloth.touching import ROUNDING, Samples
from creaselab_lattice.cloth.wind import Air
from creaselab_lattice.meshing import FINEST, SNAP
from creaselab_lattice.remesh.remesher import first_passes, remesh
from creaselab_lattice.remesh.sheet import AdaptiveSheet
from creaselab_lattice.remesh.sizing import Sizing, sizing_field
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Bools, Floats, Ints
from creaselab_mesh.pattern import find_pairs

CLEARANCE, SMOOTHING = 0.004, 0.06
"""Of the largest body, unless the scene gives them."""
SEWING = 0.5
"""s, unless the scene gives a time."""
HALF_PIN = 9.80665 / 0.1
"""m/s^2: a pin of weight 1/2 lets its whole body sag by a tenth of its size."""
ADDED_STRAIN = {"fabric": 0.01, "paper": 1e-3}
HYSTERESIS = 0.2
"""With less, edges are split and collapsed by turns, and each change shakes the cloth."""
FITTING_PASSES = 4
FLOOR_MARGIN = 0.25
"""Of the largest body: how far a floor is drawn beyond all that begins over it."""
MESH_ADVICE = ". A mesh is in metres unless it has a size, and an open one has its inside behind its faces"


def check_keys(scene: Scene) -> None:
    if not scene.motion:
        raise KeyFault("motion", "cloth moves in time; add a [motion] table with a duration")
    without = "in a scene without fabric, mesh, wrap, bending, pins, obstacles, wind or remeshing"
    scene._only_if(False, without, "loads", "path", "analysis")
    with under("assembly"):
        scene.assembly._only_if(False, without, "steps", "stand_on")
    for key, body in numbered("bodies", scene.bodies):
        with under(key):
            body._only_if(False, without, "solid", "extrude", "psd")


def cloth_of(structure: Structure) -> tuple[Cloth, Moment, Floats | None]:
    """Also gives the sizing field of the first mesh."""
    scene, parts = structure.scene, structure.parts
    assert scene.motion
    size = max(part.shape.size for part in parts)
    clearance = scene.motion.clearance or CLEARANCE * size
    check_within("motion.clearance", clearance, size)
    sheet, face_bodies, rigid_faces = joined_sheet(structure)
    sheet, kappas, rest_lengths = with_seams(structure, sheet)
    sheet, holds = with_holds(structure, sheet)
    placed = with_wraps(structure, sheet, np.repeat(np.arange(len(parts)), np.diff(structure.starts)))
    sheet, pins, tacks = with_pins(structure, sheet, placed)
    cloth = Cloth(
        stuffs=tuple(stuff_of(part) for part in parts),
        face_bodies=face_bodies,
        rigid_faces=rigid_faces,
        crease_stiffness=crease_stiffness_of(structure),
        kappas=kappas,
        rest_lengths=rest_lengths,
        sewing=SEWING if scene.motion.sewing is None else scene.motion.sewing,
        tacks=tacks,
        holds=holds,
        colliders=tuple(
            collider_of(*entry, placed, size) for entry in numbered("obstacles", scene.obstacles)
        ),
        clearance=clearance,
        gravity=np.array(scene.gravity or (0.0, 0.0, 0.0)),
        air=air_of(scene.wind, size) if scene.wind else None,
        drag=scene.motion.damping,
        method="sdirk2" if scene.motion.method == "second-order" else "euler",
        sizing=sizing_of(scene, size, clearance),
        contact=(scene.contact.thickness, scene.contact.friction) if scene.contact else None,
    )
    moment, field = fitted(structure, cloth, Moment(sheet, sheet.positions, pins, 0.0))
    check_outside(structure, cloth, moment)
    if cloth.contact:
        squeeze, crossings, _ = tightness(cloth, moment)
        if crossings or squeeze <= TOUCHING:
            raise KeyFault("contact", "the cloth touches or crosses itself at the start; move it apart")
    return cloth, moment, field


def check_within(key: str, length: float, size: float) -> None:
    if length > size:
        raise KeyFault(key, f"{length:g} m is more than the largest body; a bare number is in metres")


def air_of(wind: Wind, size: float) -> Air:
    smoothing = SMOOTHING * size if wind.smoothing is None else wind.smoothing
    return Air(wind.velocity, wind.gusts, wind.gust_size, wind.density, wind.drag, wind.skin_drag, smoothing)


def stuff_of(part: Part) -> Stuff:
    body = part.shape.body
    if body.fabric:
        fabric = body.fabric.fabric
        return Stuff(fabric.material, "arap", fabric.stretch / fabric.thickness, body.bending)
    if body.membrane == "bars":
        raise KeyFault("bodies", f"{part.shape.name} is made of bars, which a scene of cloth can't have")
    return Stuff(part.material, body.membrane, body.stiffness, body.bending)


def stretch_of(part: Part) -> float:
    """N/m"""
    material, membrane, modulus, _ = stuff_of(part)
    return (modulus if membrane == "arap" else material.youngs_modulus) * material.thickness


def joined_sheet(structure: Structure) -> tuple[AdaptiveSheet, Ints, Bools]:
    """Placed but not wrapped. Faces are numbered end to end; also gives their bodies, and which are rigid."""
    scene, faces, bodies, rigid, positions, kept = structure.scene, [], list[int](), [], [], []
    for number, part in enumerate(structure.parts):
        assert part.mesh
        own, panels, stiff = part.mesh.pattern_faces, part.shape.panels, part.rigid()
        faces.append(own + len(bodies))
        bodies += [number] * (own.max() + 1)
        rigid.append(np.bincount(own, np.zeros(len(own)) if stiff is None else stiff) > 0)
        positions.append(part.shape.placed(panels.positions if panels else part.points))
        keeping = panels and scene.remeshing and scene.remeshing.keep_vertices
        kept.append(panels.kept if panels and keeping else np.zeros(len(part.points), bool))
    surface = structure.surface
    mesh = plain(surface, pattern_faces=np.concatenate(faces), angles=surface.angles * scene.assembly.fold)
    sheet = replace(AdaptiveSheet.of(mesh, np.concatenate(positions)), kept=np.concatenate(kept))
    return sheet, np.array(bodies), np.concatenate(rigid)


def plain(mesh: Triangulation, **changes: Any) -> Triangulation:
    return Triangulation(**{each.name: getattr(mesh, each.name) for each in fields(Triangulation)} | changes)


def crease_stiffness_of(structure: Structure) -> Floats:
    edges = structure.surface.pattern_edges
    found = np.full(edges.max() + 2, np.nan)
    found[edges] = np.concatenate(
        [
            np.full(len(part.mesh.edges), np.nan) if part.crease_stiffness is None else part.crease_stiffness
            for part in structure.parts
            if part.mesh
        ]
    )
    return found[:-1]


def with_seams(structure: Structure, sheet: AdaptiveSheet) -> tuple[AdaptiveSheet, Floats, Floats]:
    """Also gives each seam's stiffness and rest length. A stitch off a line is a seam by itself."""
    pairs, labels, constants = [np.empty((0, 2), int)], [np.empty(0, int)], list[tuple[float, float]]()

    def add(own: Ints, seams: Ints, kappa: float, rest_length: float) -> None:
        pairs.append(own)
        labels.append(seams + len(constants))
        constants.extend([(kappa, rest_length)] * (seams.max(initial=-1) + 1))

    for stitch, bodies, own in structure.layout.seams:
        usual = FIRM_SEAM * min(stretch_of(structure.parts[body]) for body in bodies)
        seams = np.arange(len(own)) * (stitch.between[0].dimensions != 1)
        add(own + np.take(structure.starts, bodies), seams, stitch.kappa or usual, stitch.rest_length)
    for part, start in zip(structure.parts, structure.starts, strict=False):
        if panels := part.shape.panels:
            add(panels.stitches + start, panels.seams, FIRM_SEAM * stretch_of(part), 0.0)
    kappas, rest_lengths = np.reshape(constants, (-1, 2)).T
    return replace(sheet, stitches=np.concatenate(pairs), seams=np.concatenate(labels)), kappas, rest_lengths


def with_holds(structure: Structure, sheet: AdaptiveSheet) -> tuple[AdaptiveSheet, tuple[Hold, ...]]:
    """The rim of each support is marked, so that remeshing keeps it."""
    holds, marks, kept = list[Hold](), sheet.marks.copy(), sheet.kept.copy()
    supports = sorted(numbered("supports", structure.scene.supports), key=lambda e: e[1].hold == "clamped")
    for key, support in supports:
        with under(key):
            body, trace = structure.layout.find(support)
            part, vertices, geometry = (
                structure.parts[body],
                structure.patch(support).vertices,
                trace.geometry,
            )
        if trace.dimensions:
            rim = part.edges_on(geometry if trace.dimensions == 1 else geometry.boundary, "through")
            marks[find_pairs(np.sort(sheet.mesh.edges), rim + structure.starts[body])] = len(holds) + 1
        elif support.hold == "clamped":
            raise KeyFault(f"{key}.hold", "a point has no slope to clamp; clamp a line or an area, or pin it")
        else:
            geometry, kept[vertices] = shapely.MultiPoint(sheet.mesh.points[vertices]), True
        axes = tuple(map(AXES.index, AXES if isinstance(support.hold, str) else support.hold))
        reach, stiffness = 2 * SNAP * part.shape.size, FIRM_SUPPORT * stretch_of(part)
        holds.append(Hold(body, geometry, reach, axes, stiffness, support.hold == "clamped"))
    return replace(sheet, marks=marks, kept=kept), tuple(holds)


def with_pins(
    structure: Structure, sheet: AdaptiveSheet, placed: Floats
) -> tuple[AdaptiveSheet, Ints, tuple[Tack, ...]]:
    weights, pins, tacks = sheet.pin_weights.copy(), [np.empty((0, 2), int)], list[Tack]()
    for key, pin in numbered("pins", structure.scene.pins):
        with under(key):
            part, vertices = structure.parts[structure.layout.find(pin)[0]], structure.patch(pin).vertices
        if not pin.weight:
            continue
        mass = stuff_of(part).material.grammage * (part.mesh.areas.sum() if part.mesh else 0)
        odds = pin.weight / (1 - pin.weight) if pin.weight < 1 else math.inf
        stiffness = min(odds * HALF_PIN * mass / part.shape.size, FIRM_SUPPORT * stretch_of(part))
        weights[vertices] = np.maximum(weights[vertices], pin.weight)
        pins.append(np.column_stack([vertices, np.full(len(vertices), len(tacks))]))
        track = track_of(Pose(np.eye(3), placed[vertices].mean(axis=0)), pin.moves)
        tacks.append(Tack(stiffness, track, pin.until or math.inf))
    return replace(sheet, pin_weights=weights), np.concatenate(pins), tuple(tacks)


def track_of(start: Pose, moves: tuple[Move, ...]) -> Track:
    stops = [(move.time, *move.shift, *np.radians(move.turn)) for move in moves]
    return Track(start, np.array([np.zeros(7), *stops]))


def collider_of(key: str, given: Obstacle, cloth: Floats, size: float) -> Collider:
    pose = Pose(turned(np.radians(given.rotation)), np.array(given.position))
    with under(f"{key}.{given.kind}"):
        if given.sphere:
            form = primitives.sphere(given.sphere)
        elif given.cylinder:
            form = primitives.cylinder(*given.cylinder)
        elif given.box:
            form = primitives.box(np.array(given.box))
        elif given.mesh:
            form = primitives.meshed(read_obstacle(given.mesh, given.size))
        else:
            over = pose.unplaced(cloth)[:, :2]
            form = primitives.floor(over.min(0) - FLOOR_MARGIN * size, over.max(0) + FLOOR_MARGIN * size)
    return Collider(given.name or key, form, track_of(pose, given.moves), given.friction)


def read_obstacle(path: Path, size: float | None) -> obstacles.Obstacle:
    from creaselab.formats.readers.meshes import read_mesh

    points, triangles, tetrahedra = read_mesh(path)
    with in_file(path):
        if len(tetrahedra):
            triangles = outer_faces(tetrahedra)
        own = float(np.ptp(points[triangles.ravel()], axis=0).max())
        return obstacles.Obstacle.of(points * (checked_size(size or own) / (own or 1)), triangles)


def outer_faces(tetrahedra: Ints) -> Ints:
    """The faces that only one tetrahedron has. `Obstacle.of` turns them to face out."""
    faces = np.sort(tetrahedra[:, [0, 1, 2, 0, 1, 3, 0, 2, 3, 1, 2, 3]].reshape(-1, 3))
    distinct, counts = np.unique(faces, axis=0, return_counts=True)
    return np.asarray(distinct[counts == 1])


def sizing_of(scene: Scene, size: float, clearance: float) -> Sizing | None:
    if not (asked := scene.remeshing):
        return None
    shortest, longest = asked.limits(size)
    check_within("remeshing.shortest", asked.shortest or 0, size)
    if shortest < FINEST * size:
        raise KeyFault(
            "remeshing.shortest", f"for bodies of this size, it must be {FINEST * size:g} m or more"
        )
    usual = ADDED_STRAIN["fabric" if all(body.fabric for body in scene.bodies) else "paper"]
    return Sizing(
        shortest,
        longest,
        aspect=asked.aspect,
        angle=math.radians(asked.angle),
        speed=asked.speed,
        wrinkle=asked.wrinkle,
        clearance=clearance,
        added_strain=asked.added_strain or usual,
        hysteresis=HYSTERESIS,
        most_vertices=asked.most_vertices,
    )


def with_wraps(structure: Structure, sheet: AdaptiveSheet, bodies: Ints) -> Floats:
    """(N, 3) the sheet's positions, with the bodies that are wrapped in their places."""
    positions = sheet.positions.copy()
    for number, part in enumerate(structure.parts):
        if part.shape.body.wrap:
            positions[bodies == number] = wrapped(part.shape, sheet.mesh.points[bodies == number])
    return positions


def wrapped(shape: Shape, points: Floats) -> Floats:
    assert shape.body.wrap
    radius, (across, along) = shape.body.wrap.radius, (points - shape.box[:, :2].mean(axis=0)).T
    turns = math.radians(shape.body.wrap.angle) + across / radius
    return shape.placed(np.column_stack([radius * np.cos(turns), radius * np.sin(turns), along]))


def fitted(structure: Structure, cloth: Cloth, moment: Moment) -> tuple[Moment, Floats | None]:
    """The mesh is made to suit the starting shape, and each new vertex is put exactly on that."""

    def in_place(moment: Moment) -> Moment:
        unmoved = replace(moment.sheet, positions=moment.homes)
        homes = with_wraps(structure, unmoved, cloth.vertex_bodies(unmoved.mesh))
        return replace(moment, sheet=replace(moment.sheet, positions=homes), homes=homes)

    if not cloth.sizing:
        return in_place(moment), None
    for made in first_passes(moment.sheet, cloth.sizing):
        moment = moment.remeshed(made)
    meshes = [each.mesh_at(0.0) for each in cloth.colliders]
    for _ in range(FITTING_PASSES):
        moment = in_place(moment)
        moment = moment.remeshed(remesh(moment.sheet, cloth.sizing, meshes))
    moment = in_place(moment)
    return moment, sizing_field(moment.sheet, cloth.sizing, meshes).vertices


def check_outside(structure: Structure, cloth: Cloth, moment: Moment) -> None:
    mesh = moment.sheet.mesh
    samples = Samples.of(mesh, mesh.vertex_areas)
    points = samples.at(moment.sheet.positions)
    for number, collider in enumerate(cloth.colliders):
        gaps = collider.distances(points, collider.track.start)[0]
        if gaps[worst := gaps.argmin()] < -ROUNDING * cloth.clearance:
            body = structure.parts[cloth.vertex_bodies(mesh)[samples.corners[worst, 0]]].shape.name
            place = ", ".join(f"{round(value, 9) + 0.0:.4g}" for value in points[worst])
            depth = f"{-gaps[worst]:.3g} m" if gaps[worst] < -0.1 else f"{-1000 * gaps[worst]:.3g} mm"
            advice = "move them apart" + MESH_ADVICE * bool(structure.scene.obstacles[number].mesh)
            raise KeyFault(
                f"obstacles[{number}]", f"{body} begins {depth} inside this, at ({place}); {advice}"
            )
