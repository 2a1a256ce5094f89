"""The lattice, its terms and its solvers. Private: import from `creaselab`."""
