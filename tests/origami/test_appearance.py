"""The paper's colours and textures, and the symmetry, are saved with a design."""

import io
import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from creaselab import Design, View, fold, layers, load, save
from creaselab.appearance import Appearance
from creaselab_mesh.symmetry import Symmetry

Image.new("RGB", (8, 8), "blue").save(BLUE := io.BytesIO(), "PNG")
DRESSED = replace(
    Design.blank().add_lines([(0.7, 0), (0.7, 1)], "valley"),
    _appearance=Appearance(front="#00c000", back_texture=BLUE.getvalue()),
    _symmetry=Symmetry((0.5, 0.25), 4, np.pi / 4),
)


def strong_channels(path):
    pixels = np.array(Image.open(path).convert("RGB"), int).reshape(-1, 3)
    return np.flatnonzero(np.bincount(pixels[np.ptp(pixels, axis=1) > 90].argmax(axis=1)) > 50).tolist()


def test_they_come_back_from_fold_and_other_formats_tell_of_the_loss(tmp_path):
    assert save(DRESSED, tmp_path / "a.fold") == ()
    again = load(tmp_path / "a.fold")
    assert (again._appearance, again._symmetry, again._extras) == (
        DRESSED._appearance,
        DRESSED._symmetry,
        None,
    )
    assert "colours" in " ".join(save(DRESSED, tmp_path / "a.cp"))


def test_pictures_take_them_unless_the_view_has_its_own(tmp_path):
    view, path = View(pixels=(120, 120), azimuth=0, elevation=90), tmp_path / "a.png"
    model = fold(DRESSED)
    model.save(path, view=view)
    assert strong_channels(path) == [1, 2]
    model.save(path, view=replace(view, back="red"))
    assert strong_channels(path) == [0, 1]
    layers(DRESSED).save(path, side="front")
    assert strong_channels(path) == [1]


@pytest.mark.parametrize(
    ("name", "entry"),
    [
        ("appearance", {"front": 3}),
        ("appearance", {"backTexture": "AAAA"}),
        ("appearance", {"backTexture": 1}),
        ("appearance", []),
        ("symmetry", {"centre": [0, 0], "order": 10**9}),
        ("symmetry", {"centre": [0, 0], "mirror": "x"}),
        ("symmetry", {"order": 2}),
    ],
)
def test_a_damaged_one_is_left_out_and_reported(tmp_path, name, entry):
    save(DRESSED, path := tmp_path / "a.fold")
    path.write_text(json.dumps(json.loads(path.read_text()) | {f"creaselab:{name}": entry}))
    design = load(path)
    assert [repair.place for repair in design.repairs] == [f"creaselab:{name}"]
    assert getattr(design, f"_{name}") == getattr(Design, f"_{name}")
