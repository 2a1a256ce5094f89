"""Contact: a barrier that keeps surfaces a thickness apart, friction, and steps that never cross.

    surface = Surface.of(mesh.points, mesh.triangles, thickness)    # Surface.joined for bodies and obstacles
    contact = Contact(surface, lattice, friction=0.3)
    GuardedEquilibrium(device, lattice, contact).relax(state, drive, tolerance, most_iterations)
    Implicit(device, lattice, guard=contact).step(state, drive, seconds)

The start must have no crossing and no gap of exactly zero; `contact.touches(positions)` lists the gaps.
Gaps may be tiny, and are inflated; do that without friction, which would grip them. Every later shape,
and the straight way between one iteration's and the next, is free of crossings.

A `Contact` is cheap to make, so thickness can be led up or down by making one for each stage.
To move vertices by other means, go only `contact.safe_share(start, end)` of the straight way.
"""
