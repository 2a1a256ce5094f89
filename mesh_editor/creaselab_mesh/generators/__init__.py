"""Parametric crease patterns. `kinds.py` lists them."""
