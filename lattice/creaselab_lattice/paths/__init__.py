"""Paths of equilibrium under a load: what is asked (`loading`), and the points that `follow` finds.

A path scales one load over constant ones. The displacement is what that load works on, so the force is the
slope of the energy. The signs of the factorisation L S L^T count the unstable motions, so stability costs no
eigenvalues. Constraints enter by a Schur complement.
"""
