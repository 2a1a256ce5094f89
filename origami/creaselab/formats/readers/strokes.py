"""From the shapes of an SVG or DXF file, and what each means, to a `Drawing`."""

from __future__ import annotations

from collections import Counter

import numpy as np

from creaselab.formats.readers.curves import flatten_curves
from creaselab.formats.readers.limits import MAX_SEGMENTS, check_count
from creaselab.formats.readers.meaning import Meaning, signed_angles
from creaselab.formats.readers.monochrome import read_monochrome
from creaselab_mesh.arrays import Floats, Ints
from creaselab_mesh.drawing import Drawing, Repair


def straight_segments(
    lines: Floats, line_owners: Ints, pieces: Floats, piece_owners: Ints
) -> tuple[Floats, Ints]:
    """Lines and cubic pieces as straight segments, in the order of their shapes, and the shape of each."""
    chords, chord_owners = flatten_curves(pieces, piece_owners, lines)
    owners = np.concatenate([line_owners, chord_owners])
    check_count(len(owners), MAX_SEGMENTS, "segments")
    order = np.argsort(owners, kind="stable")
    return np.concatenate([lines, chords])[order], owners[order]


def drawing_of(
    meanings: list[Meaning], places: list[str], segments: Floats, owners: Ints
) -> tuple[Drawing, list[Repair]]:
    """`meanings` and `places` are by shape."""
    meanings, borders = read_monochrome(meanings, segments, owners)
    letters = np.where(borders, "B", np.array([meaning.letter for meaning in meanings])[owners])
    angles = signed_angles(letters, np.array([meaning.angle for meaning in meanings])[owners])
    drawing = Drawing(segments, letters, angles, [places[owner] for owner in owners.tolist()])
    return drawing, report_guesses(meanings, places, owners)


def report_guesses(meanings: list[Meaning], places: list[str], owners: Ints) -> list[Repair]:
    """One repair for each different guess about these shapes, at the first place it was made."""
    notes = [(meanings[shape].note, places[shape]) for shape in np.unique(owners) if meanings[shape].note]
    first = dict(reversed(notes))
    return [
        Repair("guess", f"{note} ({count:,} shape{'s' * (count > 1)}).", place=first[note])
        for note, count in Counter(note for note, _ in notes).items()
    ]
