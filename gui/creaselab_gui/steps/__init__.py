"""The model as it lies after a step, in the place of the 3D view, and the timeline."""
