"""What a fold achieved."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Report:
    """How well a fold went.

    Strains are ratios (0.01 is 1%), and angles are degrees. Creases here are the mountains and valleys.
    """

    converged: bool
    """Whether the paper came to rest. That is not to say that it reached its targets."""
    reason: str
    """Why it did not, or empty."""
    percent: float
    solver: str
    backend: str
    backend_note: str
    """Why `auto` wanted the GPU and did without, or empty."""
    vertices: int
    """Of the lattice, which has more than the pattern."""
    triangles: int
    iterations: int
    """Linear systems solved, or time steps taken."""
    solve_seconds: float
    """From the pattern to the last frame."""
    strain_max: float
    """The worst triangle's |principal stretch - 1|."""
    strain_mean: float
    """Weighted by area."""
    angle_max: float
    """Between the worst crease and what was asked of it."""
    angle_mean: float
    """Weighted by length."""
    reached: float
    """Folded angle over full target angle, both summed by length: 1 is fully folded."""
    wrong_way: float
    """The share of crease length that is folded over 5 degrees against its target."""
    wrong_way_edges: tuple[int, ...]
    """Those creases, as indices into the pattern's edges."""
    crossings: int
    """Pairs of an edge and a triangle that pass through each other."""
    frame_strains: tuple[float, ...]
    """`strain_max` of each frame."""
    adaptive: bool = False
    """Whether the lattice was refined where a trial fold bent it."""
    route: str = ""
    """How a fold with contact was found; empty without contact."""
    blocked: tuple[tuple[float, float, float, float], ...] = ()
    """Where paper stopped the fold, worst first: x and y of two points of the pattern that press together."""
    touches: tuple[tuple[int, int], ...] = ()
    """Pairs of lattice vertices that the layer-order route or `steps` leaves in one place: nested tips."""
