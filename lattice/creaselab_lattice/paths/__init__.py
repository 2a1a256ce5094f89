"""Paths of equilibrium under a load: what is asked (`loading`), and the points that `follow` finds."""
