"""The meshes of a glTF scene as one skin, and its pose at any time."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from creaselab.formats.readers.gltf.asset import LARGEST_NUMBER, Asset, Entry
from creaselab.formats.readers.gltf.nodes import Animation, Nodes, read_animations
from creaselab.formats.readers.limits import MAX_GLTF_ENTRIES, check_count
from creaselab.formats.readers.text import quoted
from creaselab_lattice.skin.bones import skin_on_joints
from creaselab_lattice.skin.skin import Pose, Skin
from creaselab_mesh.arrays import Floats, FrozenArrays, Ints
from creaselab_mesh.errors import InputError

TRIANGLES, STRIP, FAN = 4, 5, 6
WEIGHT_SUM_SLACK = 0.02
"""Weights in bytes miss a sum of 1 by less than this."""
MOST_VERTICES = 5_000_000


@dataclass(frozen=True, eq=False)
class Part(FrozenArrays):
    """One primitive of one node's mesh."""

    node: int
    primitive: Entry
    vertices: slice
    """Of the whole figure."""
    points: Floats
    triangles: Ints
    """In the whole figure's numbering."""
    targets: Floats
    """(morph targets, n, 3) displacements."""
    target_weights: Floats
    """What they have where no animation sets them."""

    def weights_at(self, animation: Animation | None, time: float) -> Floats:
        for channel in animation.channels if animation else ():
            if channel.node == self.node and channel.path == "weights":
                return channel.at(time)
        return self.target_weights


@dataclass(frozen=True, eq=False)
class Figure(FrozenArrays):
    """Vertices keep the file's order: skinned meshes by node, then the others, each on its own bone."""

    path: Path
    asset: Asset
    nodes: Nodes
    parts: tuple[Part, ...]
    skin: Skin
    bone_nodes: Ints
    inverse_binds: Floats
    """(B, 4, 4)"""
    animations: tuple[Animation, ...]
    notes: tuple[str, ...]
    """What was mended."""

    @cached_property
    def bone_names(self) -> tuple[str, ...]:
        """A node without a name goes by its number."""
        return tuple(self.nodes.entries[node].name or str(node) for node in self.bone_nodes.tolist())

    @cached_property
    def marks(self) -> Floats | None:
        """(N, 3) a mixture of the morph targets, which differs between vertices that some target parts."""
        if not any(len(part.targets) for part in self.parts):
            return None
        mixtures = (
            np.tensordot(np.cos(np.arange(len(part.targets))), part.targets, 1) for part in self.parts
        )
        return np.concatenate(list(mixtures))

    def texture_places(self, part: Part, number: int = 0) -> Floats:
        """(n, 2), or zeros if the part has none."""
        attributes, key, count = part.primitive.child("attributes"), f"TEXCOORD_{number}", len(part.points)
        return (
            self.asset.floats(attributes, key, "VEC2", count) if attributes.has(key) else np.zeros((count, 2))
        )

    def animation(self, choice: str | int | None) -> Animation | None:
        """By name or number. By default the first, if there is one."""
        if choice is None:
            return next(iter(self.animations), None)
        named = [each for each in self.animations if each.name == choice]
        for found in named or [each for each in self.animations if str(each.number) == str(choice)]:
            return found
        known = ", ".join(
            f"{each.number} {quoted(each.name) if each.name else ''}".strip() for each in self.animations
        )
        raise InputError(f"{self.path}: there is no animation {choice!r}; it has {known or 'none'}")

    def pose_at(self, animation: Animation | None, time: float) -> Pose:
        placed = self.nodes.placed(animation, time)[self.bone_nodes]
        for bone in np.flatnonzero(~(np.abs(placed) < LARGEST_NUMBER).all(axis=(1, 2))):
            node = self.nodes.label(int(self.bone_nodes[bone]))
            raise InputError(f"{self.path}: {node} is scaled or moved out of range at {time:g} s")
        morphed = None
        if self.marks is not None:
            moves = [np.tensordot(part.weights_at(animation, time), part.targets, 1) for part in self.parts]
            morphed = self.skin.points + np.concatenate(moves)
        return Pose((placed @ self.inverse_binds)[:, :3], morphed)


def read_figure(path: Path) -> Figure:
    try:
        return _Gatherer(Asset(path)).figure(path)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


@dataclass
class _Gatherer:
    asset: Asset
    parts: list[Part] = field(default_factory=list)
    bones: dict[tuple[int, bytes], int] = field(default_factory=dict)
    """Skins that bind a node alike share its bone."""
    influences: list[tuple[Ints, Ints, Floats]] = field(default_factory=list)
    """Vertices, bones and weights."""
    notes: list[str] = field(default_factory=list)

    def figure(self, path: Path) -> Figure:
        from scipy.sparse import csr_array

        root, nodes = self.asset.root, Nodes(self.asset.root)
        shown = [node for node in nodes.shown(root) if nodes.entries[node].has("mesh")]
        if not any(nodes.entries[node].has("skin") for node in shown):
            cause = "no mesh in the scene uses a skin" if root.listed("skins") else "the file has no skin"
            raise InputError(f"{cause}, so there are no bones to pose; export the model with its armature")
        meshes = root.children("meshes")
        for node in sorted(shown, key=lambda node: not nodes.entries[node].has("skin")):
            self._add_node(nodes, node, meshes)
        if not sum(len(part.triangles) for part in self.parts):
            raise InputError("the meshes have no triangles")

        bone_nodes = np.array([node for node, _ in self.bones])
        inverse_binds = np.array([np.frombuffer(matrix).reshape(4, 4) for _, matrix in self.bones])
        points = np.concatenate([part.points for part in self.parts])
        vertices, bones, weights = map(np.concatenate, zip(*self.influences, strict=True))
        skin = skin_on_joints(
            points,
            np.concatenate([part.triangles for part in self.parts]),
            csr_array((weights, (vertices, bones)), (len(points), len(bone_nodes))),
            -(np.linalg.pinv(inverse_binds[:, :3, :3]) @ inverse_binds[:, :3, 3:])[..., 0],
            _parent_bones(nodes, bone_nodes),
        )
        counts = {part.node: len(part.targets) for part in self.parts}
        animations = read_animations(self.asset, nodes, counts)
        self.asset.stop_counting()
        parts, notes = tuple(self.parts), tuple(self.notes)
        return Figure(path, self.asset, nodes, parts, skin, bone_nodes, inverse_binds, animations, notes)

    def _add_node(self, nodes: Nodes, node: int, meshes: list[Entry]) -> None:
        entry = nodes.entries[node]
        mesh = meshes[entry.index("mesh", len(meshes))]
        primitives = mesh.children("primitives")
        skin_bones = self._skin_bones(nodes, entry) if entry.has("skin") else None
        if len(counts := {len(primitive.listed("targets")) for primitive in primitives} - {0}) > 1:
            raise mesh.fault("its primitives have different numbers of morph targets")
        weights = np.zeros(max(counts, default=0))
        for owner in (mesh, entry) if len(weights) else ():
            weights = owner.numbers("weights", weights)
        any_skinned = any(map(has_influences, primitives))
        check_count(len(self.parts) + len(primitives), MAX_GLTF_ENTRIES, "primitives in the scene")
        for primitive in primitives:
            self.parts.append(part := self._part(node, primitive, weights))
            count = len(part.points)
            if skin_bones is not None and (has_influences(primitive) or not any_skinned):
                bones, (joints, shares) = skin_bones, self._influences(primitive, count, len(skin_bones))
            else:
                bones = np.array([self._bone(node, np.eye(4))])
                joints, shares = np.zeros((count, 1), int), np.ones((count, 1))
            vertices, lanes = np.nonzero(shares)
            self.influences.append(
                (vertices + part.vertices.start, bones[joints[vertices, lanes]], shares[vertices, lanes])
            )

    def _bone(self, node: int, inverse_bind: Floats) -> int:
        return self.bones.setdefault((node, (inverse_bind + 0.0).tobytes()), len(self.bones))

    def _skin_bones(self, nodes: Nodes, user: Entry) -> Ints:
        skins = self.asset.root.children("skins")
        skin = skins[user.index("skin", len(skins))]
        joints = skin.indices("joints", len(nodes.entries))
        if not joints:
            raise skin.fault("the skin has no joints")
        matrices = np.tile(np.eye(4), (len(joints), 1, 1))
        if skin.has(key := "inverseBindMatrices"):
            matrices = self.asset.floats(skin, key, "MAT4").reshape(-1, 4, 4).transpose(0, 2, 1)
            if len(matrices) < len(joints):
                raise skin.fault(f"there are {len(matrices)} for {len(joints)} joints", key)
        return np.array([self._bone(*pair) for pair in zip(joints, matrices, strict=False)])

    def _part(self, node: int, primitive: Entry, weights: Floats) -> Part:
        points = self.asset.floats(primitive.child("attributes"), "POSITION", "VEC3")
        first = self.parts[-1].vertices.stop if self.parts else 0
        if first + len(points) > MOST_VERTICES:
            raise primitive.fault(f"the scene has over {MOST_VERTICES:,} vertices")
        self.asset.count_numbers(len(weights) * points.size)
        targets = np.zeros((len(weights), len(points), 3))
        for moves, target in zip(targets, primitive.children("targets"), strict=False):
            if target.has("POSITION"):
                moves[...] = self.asset.floats(target, "POSITION", "VEC3", len(points))
        triangles = first + self._triangles(primitive, len(points))
        return Part(node, primitive, slice(first, first + len(points)), points, triangles, targets, weights)

    def _triangles(self, primitive: Entry, count: int) -> Ints:
        """Points and lines have none."""
        indexed, mode = primitive.has("indices"), primitive.whole("mode", TRIANGLES)
        order = self.asset.integers(primitive, "indices", "SCALAR")[:, 0] if indexed else np.arange(count)
        if order.max() >= count:
            raise primitive.fault(
                f"they refer to vertex {order.max()}, but there are only {count}", "indices"
            )
        if mode > FAN:
            raise primitive.fault(f"{mode} is none of glTF's modes", "mode")
        if mode == TRIANGLES:
            if len(order) % 3:
                raise primitive.fault(f"its {len(order)} corners don't make whole triangles")
            return order.reshape(-1, 3)
        n = np.arange(len(order) - 2 if mode > TRIANGLES else 0)
        return order[
            np.column_stack([n, n + 1 + n % 2, n + 2 - n % 2] if mode == STRIP else [n + 1, n + 2, 0 * n])
        ]

    def _influences(self, primitive: Entry, count: int, joint_count: int) -> tuple[Ints, Floats]:
        sets = influence_sets(attributes := primitive.child("attributes"))
        joints = np.hstack(
            [self.asset.integers(attributes, f"JOINTS_{n}", "VEC4", count) for n in range(sets)]
        )
        weights = np.hstack(
            [self.asset.floats(attributes, f"WEIGHTS_{n}", "VEC4", count) for n in range(sets)]
        )
        for vertex in np.flatnonzero((weights < 0).any(axis=1)):
            raise primitive.fault(f"vertex {vertex} has a negative weight, {weights[vertex].min():g}")
        for vertex, lane in np.argwhere((joints >= joint_count) & (weights > 0)):
            cause = (
                f"vertex {vertex} follows joint {joints[vertex, lane]}, but the skin has only {joint_count}"
            )
            raise primitive.fault(cause)
        sums = weights.sum(axis=1, keepdims=True)
        if len(loose := np.flatnonzero(sums == 0)):
            which = "every vertex" if len(loose) == count else f"vertex {loose[0]}"
            more = f" and {len(loose) - 1:,} more" if 1 < len(loose) < count else ""
            raise primitive.fault(f"the weights of {which}{more} are all zero, so no bone moves it")
        if mended := np.count_nonzero(abs(sums - 1) > WEIGHT_SUM_SLACK):
            self.notes.append(
                f"{primitive.place}: the weights of {mended:,} vertices were scaled to sum to 1."
            )
        return joints, weights / sums


def has_influences(primitive: Entry) -> bool:
    """In a skinned mesh, a primitive without them moves with its node."""
    return any(map(primitive.child("attributes").has, ("JOINTS_0", "WEIGHTS_0")))


def influence_sets(attributes: Entry) -> int:
    """How many JOINTS_n there are. The first is counted even if it is missing, so that reading it says so."""
    sets = 1
    while attributes.has(f"JOINTS_{sets}"):
        sets += 1
    return sets


def _parent_bones(nodes: Nodes, bone_nodes: Ints) -> Ints:
    """Each bone's nearest ancestor that is a bone, or -1."""
    bones = {node: bone for bone, node in reversed(list(enumerate(bone_nodes.tolist())))}
    parents = []
    for node in nodes.parents[bone_nodes].tolist():
        while node >= 0 and node not in bones:
            node = int(nodes.parents[node])
        parents.append(bones.get(node, -1))
    return np.array(parents)
