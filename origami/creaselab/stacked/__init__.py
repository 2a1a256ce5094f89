"""A flat model built from its layer order, with room between the layers."""
