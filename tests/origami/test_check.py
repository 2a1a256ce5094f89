import json

import pytest

import creaselab
from creaselab.cli.main import main
from creaselab_mesh.planarize import planarize
from drawings import box, draw


def saved(tmp_path, *lines):
    path = tmp_path / "my pattern.fold"
    creaselab.save(creaselab.Design(planarize(draw(box(0, 0, 30, 30), *lines)).pattern), path)
    return str(path)


def test_a_fault_is_exit_1_with_its_place_and_rule(tmp_path, capsys):
    path = saved(tmp_path, ("M", (0, 0), (30, 30)), ("V", (0, 30), (30, 0)))
    assert main(["check", path, "--json"]) == 1
    answer = json.loads(capsys.readouterr().out)
    (fault,) = answer["violations"]
    assert (fault["position"], fault["rule"]) == ([15, 15], "maekawa")
    assert (answer["checked"], answer["partial"]) == (1, 0)
    assert creaselab.load(path).pattern.vertices[fault["vertex"]].tolist() == [15, 15]
    assert creaselab.check(path) == (creaselab.Violation(**{**fault, "position": (15, 15)}),)


def test_a_long_list_is_cut_short_unless_all_is_asked_for(tmp_path, capsys):
    path = saved(tmp_path, *(("M", (x, 0), (x, 10)) for x in range(1, 26)))
    assert main(["check", path]) == 1
    out = capsys.readouterr().out
    assert "at (1, 10): A crease stops here" in out
    assert out.endswith("and 5 more; --all lists them\nChecked 25 inner vertices; 25 can't fold flat.\n")
    main(["check", path, "--all"])
    assert capsys.readouterr().out.count("A crease stops here") == 25


@pytest.mark.parametrize(("fold", "words"), [(180, "No fault at"), (120, "Left out for a fold of less")])
def test_a_sound_pattern_is_exit_0(tmp_path, capsys, fold, words):
    creaselab.save(creaselab.generate("miura", cells=(4, 4), fold=fold), tmp_path / "miura.fold")
    assert main(["check", str(tmp_path / "miura.fold")]) == 0
    assert words in capsys.readouterr().out


def test_bad_input(tmp_path, capsys):
    assert main(["check", str(tmp_path / "none.fold")]) == 2
    assert "none.fold: there is no such file" in capsys.readouterr().err
    with pytest.raises(creaselab.InputError, match="a Design or a path"):
        creaselab.check(3)
