"""Folding step by step: the steps of a design, the model after each, and playing them."""
