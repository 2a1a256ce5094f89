"""Draw a crease pattern, fold it, measure it and cut it."""
