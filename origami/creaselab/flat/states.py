"""All the states of a model at once: how many there are, and any one by its number."""

from __future__ import annotations

import math
from collections.abc import Callable

from creaselab_mesh.arrays import Ints

GATES_PER_POLL = 20_000


class States:
    """Reads the circuit of `host/layers/circuit.h`, in Python's integers, which have no largest."""

    def __init__(self, literals: Ints, starts: Ints, gates: Ints, poll: Callable[[], None]) -> None:
        self._literals: list[int] = literals.tolist()
        self._starts: list[int] = starts.tolist()
        self._gates: list[int] = gates.tolist()
        # The last count stays 0: it is that of gate -1, which stands for a dead end.
        self._counts = [0] * (len(literals) + 1)
        for gate in range(len(literals)):
            self._counts[gate] = self._count_of(2 * gate) + self._count_of(2 * gate + 1)
            if gate % GATES_PER_POLL == 0:
                poll()
        self.count = self._counts[-2]

    def choices(self, index: int) -> list[int]:
        """The literals that single out one state, for 0 <= index < count."""
        chosen, waiting = [], [(len(self._literals) - 1, index)]
        while waiting:
            gate, rest = waiting.pop()
            in_first = self._count_of(2 * gate)
            second = int(rest >= in_first)
            rest -= second * in_first
            if self._literals[gate] >= 0:
                chosen.append(self._literals[gate] ^ second)
            for group in self._groups_of(2 * gate + second):
                rest, digit = divmod(rest, self._counts[group])
                waiting.append((group, digit))
        return chosen

    def _groups_of(self, branch: int) -> list[int]:
        return self._gates[self._starts[branch] : self._starts[branch + 1]]

    def _count_of(self, branch: int) -> int:
        return math.prod(map(self._counts.__getitem__, self._groups_of(branch)))
