import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float64]
_Ints = NDArray[np.int32]

class Overlay:
    """The overlaps of triangles in plan. `orders` (F, F) is 1 where one face is over another, -1 where it is
    under, and else 0.

    Arrays come back flat. A room is vertices, weights for their heights, and two triangles.
    """

    def __init__(
        self, plan: _Floats, triangles: _Ints, neighbours: _Ints, faces: _Ints, orders: NDArray[np.int8], /
    ) -> None: ...
    def conflicts(self) -> _Ints: ...
    def settle(self, heights: _Floats, /) -> int: ...
    def corner_rooms(self) -> tuple[_Ints, _Floats, _Ints]: ...
    def centre_rooms(self) -> tuple[_Ints, _Floats, _Ints]: ...
