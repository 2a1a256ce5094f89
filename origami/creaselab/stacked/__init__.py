"""A flat model built from its layer order, with room between the layers.

The model is a plan, which is the flat folding slightly moved, and a height for each vertex. `meshing` gives
all layers the same triangles, `nesting` finds folds inside folds, `plan` draws each layer back from the
creases that wrap it, `heights` lifts them, and `building` parts slivers that still cross. The solver's
barrier is kept at a small pressure, and that is what opens the creases. If some creases stop short of
flat, `flaps` finds an order that leaves them free, and `turning` turns them afterwards.
"""
