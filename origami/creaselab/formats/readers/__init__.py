"""Everything that reads a crease pattern: a module or a package for each format."""
