"""Numbered folding diagrams, in the Yoshizawa-Randlett system.

`panels` draws each step from `sight` (what shows), `linework`, `motions` and `signs`; `pages` lays the panels
out as `marks`, which `svg` and `pdf` write.
"""
