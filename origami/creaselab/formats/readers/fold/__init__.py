"""Crease patterns from FOLD 1.0 to 1.2 (https://github.com/edemaine/fold)."""

from creaselab.formats.readers.fold.reader import read_fold

__all__ = ["read_fold"]
