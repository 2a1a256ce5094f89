"""Making a pattern fold flat: by flipping creases, and what snapping does to the verdict."""

import itertools
import json
from dataclasses import replace

import numpy as np
import pytest

from creaselab import check, generate, layers, load, save
from creaselab.cli.main import main
from creaselab.exact.verdicts import verdict_warnings
from creaselab.flat.mending import CannotMendError, mend
from layer_checks import checker_for, creased, order_of, strip


def flipped(design, edges):
    pattern = design.pattern
    segments, letters = pattern.vertices[pattern.edges], pattern.assignments
    for edge in edges:
        design = design.assign_lines(segments[edge], "M" if letters[edge] == "V" else "V")
    return design


@pytest.mark.parametrize("seed", range(6))
def test_mending_gives_a_true_order_and_flips_nothing_needlessly(seed):
    design = generate("bird-base")
    creases = np.flatnonzero(np.isin(design.pattern.assignments, ["M", "V"]))
    spoilt = flipped(design, np.random.default_rng(seed).choice(creases, 1 + seed % 3, replace=False))
    mended = mend(spoilt)
    model = layers(mended.design)
    assert checker_for(model).accepts(order_of(model))
    assert np.flatnonzero(mended.design.pattern.angles != spoilt.pattern.angles).tolist() == list(
        mended.flipped
    )
    for count in range(len(mended.flipped)):
        for some in itertools.combinations(mended.flipped, count):
            assert not layers(flipped(spoilt, some)).foldable


def test_what_folds_flat_is_left_alone_and_wrong_angles_are_refused():
    assert mend(crane := generate("crane")).design is crane
    with pytest.raises(CannotMendError, match="flipping creases can't mend it"):
        mend(creased(("V", (0, 0.5), (0.5, 0.5)), ("V", (0.5, 0.5), (1, 1))))


def test_the_command_mends_layers_that_collide(tmp_path, capsys):
    save(strip([2, 1, 2], "VV"), path := tmp_path / "roll.fold")
    assert main(["layers", str(path)]) == 1
    assert main(["layers", str(path), "--mend", "--assign", str(tmp_path / "mended.fold")]) == 0
    assert "Flipped 1 crease" in capsys.readouterr().err
    assert sorted(set(load(tmp_path / "mended.fold").pattern.assignments)) == ["B", "M", "V"]


def test_layers_mends_what_flips_can_and_tells_the_conflict_of_the_rest():
    model = layers(roll := strip([2, 1, 2], "VV"), mend=True)
    changed = (model.design.pattern.assignments != roll.pattern.assignments).nonzero()[0]
    assert (model.foldable, model.flipped) == (True, (changed.item(),))
    bent = layers(creased(("V", (0, 0.5), (0.5, 0.5)), ("V", (0.5, 0.5), (1, 1))), mend=True)
    assert (bent.foldable, bent.flipped, bool(bent.conflict)) == (False, (), True)


def test_a_verdict_that_changes_is_told():
    fits, collides = strip([1, 1.1, 2], "VV"), strip([1.2, 1.1, 2], "VV")
    assert "folded flat before" in verdict_warnings(fits, collides)[0]
    assert "collided before" in verdict_warnings(collides, fits)[0]
    assert verdict_warnings(fits, replace(fits)) == verdict_warnings(collides, replace(collides)) == []


def test_snap_warns_if_the_layers_collide_afterwards(tmp_path, capsys):
    halves = [(kind, (x, y), (x, y + 0.5)) for kind, y in (("V", 0), ("M", 0.5)) for x in (0.4, 0.6)]
    pattern = (design := creased(*halves, ("V", (0, 0.5), (1, 0.5)))).pattern
    assert check(design) == ()
    noise = np.random.default_rng(0).normal(0, 2e-3, pattern.vertices.shape)
    save(replace(design, pattern=replace(pattern, vertices=pattern.vertices + noise)), tmp_path / "map.fold")
    assert main(["snap", str(tmp_path / "map.fold"), "--json"]) == 0
    assert "layers collide" in json.loads(capsys.readouterr().out)["warnings"][0]
