"""Folding a sheet: fold it soft, then stiffen it. One module for each solver.

At firmness 1 the sheet stretches and bends about as easily as its creases fold. Each element's stiffness
grows with the firmness until it is the material's. Stiffening stops once faces bend as the material does and
no triangle exceeds the strain limit.
"""
