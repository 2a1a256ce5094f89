"""A lattice on a device, and the kernel calls that the solvers are made of."""
