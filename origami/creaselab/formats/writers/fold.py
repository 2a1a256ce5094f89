"""FOLD, which holds the whole design."""

from __future__ import annotations

from creaselab.design import Design
from creaselab.formats.fold import write_fold as encode_fold
from creaselab.formats.writers.output import Output


def write_fold(design: Design) -> Output:
    return Output(encode_fold(design))
