"""FOLD, which holds the whole design."""

from __future__ import annotations

from creaselab.design import Design
from creaselab.formats.fold import encode_fold
from creaselab.formats.writers.output import Output


def write_fold(design: Design) -> Output:
    data, warnings = encode_fold(design)
    return Output(data, tuple(warnings))
