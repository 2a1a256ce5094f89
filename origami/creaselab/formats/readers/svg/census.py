"""Counts what an SVG file draws from its bytes, so that a flood is refused before it is parsed."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

import numpy as np

from creaselab.formats.readers.limits import MAX_CURVE_PIECES, MAX_SEGMENTS, check_count

_PIECES_OF_A_CIRCLE = 12
_CHUNK = 2**17
_OUTLINE = re.compile(rb"""\s(?:d|points)\s*+=\s*+(?:"([^"]*+)|'([^']*+))""", re.IGNORECASE)
_CIRCLE = re.compile(rb"[<:](?:circle|ellipse)\s", re.IGNORECASE)
# How many numbers each command takes for one step.
_LINE_NUMBERS = {"m": 2, "l": 2, "h": 1, "v": 1}
_CURVE_NUMBERS = {"c": 6, "s": 4, "q": 4, "t": 2, "a": 7}
_COMMANDS = list(b"mlhvcsqtaz")
_LOWER_CASE_BIT = 0x20


def refuse_floods(data: bytes) -> None:
    """The counts never exceed what the parser would find, were every shape shown once."""
    if not (encoding := json.detect_encoding(data)).startswith("utf-8"):
        data = data.decode(encoding, errors="replace").encode()
    circle_pieces = 0
    for _ in _CIRCLE.finditer(data):
        circle_pieces += _PIECES_OF_A_CIRCLE
        check_count(circle_pieces, MAX_CURVE_PIECES, "pieces of curves")
    if len(data) < MAX_SEGMENTS:
        return
    # For each command: its letters, the runs of digits after them, and the decimal points after them.
    letters, runs, points = np.zeros((3, 256))
    command = ord("m")
    for chunk in _outline_chunks(data):
        codes = np.frombuffer(chunk, np.uint8) | _LOWER_CASE_BIT
        is_command = np.isin(codes, _COMMANDS)
        commands = np.append(command, codes[is_command])
        owners, command = commands[np.cumsum(is_command)], int(commands[-1])
        numeric = (codes == ord(".")) | ((codes >= ord("0")) & (codes <= ord("9")))
        exponent = (codes[1:-1] == ord("e")) | (codes[:-2] == ord("e"))
        letters += np.bincount(commands[1:], minlength=256)
        runs += np.bincount(owners[2:][numeric[2:] & ~numeric[1:-1] & ~exponent], minlength=256)
        points += np.bincount(owners[codes == ord(".")], minlength=256)
        numbers = np.maximum(runs, points)
        steps, pieces = (
            sum(numbers[ord(name)] / taken for name, taken in table.items())
            for table in (_LINE_NUMBERS, _CURVE_NUMBERS)
        )
        moves = min(letters[ord("m")], numbers[ord("m")] / 2)
        check_count(max(steps - moves, moves, letters[ord("z")]), MAX_SEGMENTS, "segments")
        check_count(pieces + circle_pieces, MAX_CURVE_PIECES, "pieces of curves")


def _outline_chunks(data: bytes) -> Iterator[bytes]:
    """The text of all paths and lists of points, each after an M."""
    chunk = bytearray()
    for found in _OUTLINE.finditer(data):
        start, stop = found.span(found.lastindex or 0)
        chunk += b"" if data[start : start + 1] in b"Mm" else b"M"
        for position in range(start, stop, _CHUNK):
            chunk += data[position : min(position + _CHUNK, stop)]
            if len(chunk) >= _CHUNK:
                yield bytes(chunk)
                chunk.clear()
    yield bytes(chunk)
