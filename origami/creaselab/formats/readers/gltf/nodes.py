"""The hierarchy of a glTF file's nodes, and the animations that move them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from creaselab.formats.readers.gltf.asset import Asset, Entry
from creaselab.formats.readers.text import quoted, text_of
from creaselab_lattice.skin.quaternions import matrices_of, slerp, unit
from creaselab_mesh.arrays import Floats, FrozenArrays, Ints

AT_REST = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}
KINDS = {"translation": "VEC3", "rotation": "VEC4", "scale": "VEC3", "weights": "SCALAR"}
INTERPOLATIONS = ("LINEAR", "STEP", "CUBICSPLINE")
CYCLE_SHOWN = 6


@dataclass(frozen=True, eq=False)
class Channel(FrozenArrays):
    node: int
    path: str
    interpolation: str
    times: Floats
    """(K,) s."""
    values: Floats
    """(K, 1, width), or for a spline (K, 3, width): the slope in, the value, and the slope out."""

    def at(self, time: float) -> Floats:
        # Keys are stored in single precision, and 0.1 must not fall just before the key at 0.1.
        after = int(np.searchsorted(self.times, max(time, float(np.float32(time))), "right"))
        keys = self.values[:, self.values.shape[1] // 2]
        if after in (0, len(self.times)) or self.interpolation == "STEP":
            return np.asarray(keys[max(after - 1, 0)])
        span = self.times[after] - self.times[after - 1]
        t, first, second = (time - self.times[after - 1]) / span, keys[after - 1], keys[after]
        if self.interpolation == "CUBICSPLINE":
            slopes = (1 - t) * self.values[after - 1, 2] - t * self.values[after, 0]
            return np.asarray(first + t * t * (3 - 2 * t) * (second - first) + span * t * (1 - t) * slopes)
        return slerp(first, second, t) if self.path == "rotation" else first + t * (second - first)


@dataclass(frozen=True)
class Animation:
    number: int
    name: str
    channels: tuple[Channel, ...]

    @property
    def key_times(self) -> Floats:
        return np.unique(np.concatenate([[0.0], *(channel.times for channel in self.channels)]))

    @property
    def duration(self) -> float:
        return float(self.key_times[-1])


class Nodes:
    def __init__(self, root: Entry) -> None:
        self.entries = root.children("nodes")
        self.parents: Ints = np.full(len(self.entries), -1)
        self._children = [entry.indices("children", len(self.entries)) for entry in self.entries]
        self._refuse_cycles()
        for number, children in enumerate(self._children):
            for child in children:
                if self.parents[child] not in (-1, number):
                    both = " and ".join(map(self.label, (int(self.parents[child]), number)))
                    raise self.entries[child].fault(f"it has two parents, {both}")
                self.parents[child] = number
        self._levels = self._levels_below(np.flatnonzero(self.parents < 0).tolist())
        self._rest = {
            path: np.array([entry.numbers(path, default) for entry in self.entries])
            for path, default in AT_REST.items()
        }
        self._matrices = {
            number: entry.numbers("matrix", [0] * 16).reshape(4, 4).T
            for number, entry in enumerate(self.entries)
            if entry.has("matrix")
        }
        for entry, rotation in zip(self.entries, self._rest["rotation"], strict=True):
            if not rotation.any():
                raise entry.fault("it is all zero, which is no rotation", "rotation")

    def label(self, node: int) -> str:
        name = self.entries[node].name
        return f"node {node} ({quoted(name)})" if name else f"node {node}"

    def _refuse_cycles(self) -> None:
        finished: set[int] = set()
        for start in range(len(self.entries)):
            path = {} if start in finished else {start: iter(self._children[start])}
            while path:
                node = next(reversed(path))
                child = next(path[node], None)
                if child is None:
                    finished.add(path.popitem()[0])
                elif child in path:
                    cycle = list(path)[list(path).index(child) :][-CYCLE_SHOWN:]
                    chain = " > ".join(map(self.label, [*cycle, child]))
                    raise self.entries[node].fault(f"the joints form a cycle: {chain}", "children")
                elif child not in finished:
                    path[child] = iter(self._children[child])

    def _levels_below(self, roots: list[int]) -> list[list[int]]:
        levels = [roots]
        while level := sorted({child for node in levels[-1] for child in self._children[node]}):
            levels.append(level)
        return levels

    def shown(self, root: Entry) -> list[int]:
        """The nodes of the file's own scene, or all if it has none."""
        scenes = root.children("scenes")
        if not scenes:
            return list(range(len(self.entries)))
        scene = scenes[root.index("scene", len(scenes)) if root.has("scene") else 0]
        levels = self._levels_below(scene.indices("nodes", len(self.entries)))
        return sorted({node for level in levels for node in level})

    def placed(self, animation: Animation | None, time: float) -> Floats:
        """(nodes, 4, 4) from each node's space to the world."""
        values, fixed = {path: rest.copy() for path, rest in self._rest.items()}, dict(self._matrices)
        for channel in animation.channels if animation else ():
            if channel.path in values:
                values[channel.path][channel.node] = channel.at(time)
                fixed.pop(channel.node, None)
        matrices = np.tile(np.eye(4), (len(self.entries), 1, 1))
        matrices[:, :3, :3] = matrices_of(unit(values["rotation"])) * values["scale"][:, None]
        matrices[:, :3, 3] = values["translation"]
        for node, matrix in fixed.items():
            matrices[node] = matrix
        with np.errstate(over="ignore", invalid="ignore"):
            for level in self._levels[1:]:
                matrices[level] = matrices[self.parents[level]] @ matrices[level]
        return matrices

    def has_placing_matrix(self, node: int) -> bool:
        return node in self._matrices and not np.array_equal(self._matrices[node], np.eye(4))


def read_animations(asset: Asset, nodes: Nodes, target_counts: dict[int, int]) -> tuple[Animation, ...]:
    """`target_counts` has the number of morph targets of each node that has any."""
    animations = []
    for number, entry in enumerate(asset.root.children("animations")):
        samplers, channels = entry.children("samplers"), []
        for channel in entry.children("channels"):
            target = channel.child("target")
            if not target.has("node"):  # It animates something else, through an extension.
                continue
            node, path = target.index("node", len(nodes.entries)), text_of(target.keys.get("path"))
            if path not in KINDS:
                raise target.fault(f"it must be one of {', '.join(KINDS)}, not {quoted(path)}", "path")
            if path != "weights" and nodes.has_placing_matrix(node):
                raise target.fault(f"{nodes.label(node)} is placed by a matrix, so it can't be animated")
            if rows := target_counts.get(node, 0) if path == "weights" else 1:
                sampler = samplers[channel.index("sampler", len(samplers))]
                channels.append(_channel(asset, sampler, node, path, rows))
        animations.append(Animation(number, entry.name, tuple(channels)))
    return tuple(animations)


def _channel(asset: Asset, sampler: Entry, node: int, path: str, rows: int) -> Channel:
    interpolation = sampler.keys.get("interpolation") or "LINEAR"
    if interpolation not in INTERPOLATIONS:
        cause = f"it must be one of {', '.join(INTERPOLATIONS)}, not {quoted(interpolation)}"
        raise sampler.fault(cause, "interpolation")
    times = asset.floats(sampler, "input", "SCALAR")[:, 0]
    for key in np.flatnonzero(np.diff(times) < 0):
        raise sampler.fault(f"time runs backwards, from {times[key]:g} s to {times[key + 1]:g} s", "input")
    parts = 3 if interpolation == "CUBICSPLINE" else 1
    values = asset.floats(sampler, "output", KINDS[path], len(times) * parts * rows)
    values = values.reshape(len(times), parts, -1)
    for key in np.flatnonzero(~values[:, parts // 2].any(axis=1)) if path == "rotation" else ():
        raise sampler.fault(f"key {key} is all zero, which is no rotation", "output")
    return Channel(node, path, interpolation, times, values)
