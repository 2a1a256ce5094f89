"""The editing model: history, messages, the clipboard, the traced image, and the edits of `Design`."""

import io
import json
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import creaselab
from creaselab import Design, InputError
from creaselab.editing.commands import COMMANDS
from creaselab.editing.editor import Editor
from creaselab.editing.toolbox import PARAMETERS, TOOLS
from creaselab_mesh.audit import audit
from creaselab_mesh.selection import Selection
from editing_by_hand import RADIUS, area, creases, described, do, drag, editor_with, selected

DIAGONAL, OTHER_DIAGONAL = [(0, 0), (1, 1)], [(1, 0), (0, 1)]


def image_file(format="PNG", size=(40, 20), **options):
    Image.new("RGB", size, "teal").save(data := io.BytesIO(), format, **options)
    return data.getvalue()


def test_undo_and_redo_are_labelled_and_restore_the_selection():
    editor = editor_with(DIAGONAL)
    first = editor.design
    do(editor, "select-mountain", "pen-valley", (1, 0), (0, 1))
    halves = described([[(0, 0), (0.5, 0.5)], [(0.5, 0.5), (1, 1)]], "M")
    assert (selected(editor), editor.undo_label, editor.modified) == (halves, "Line", True)
    assert not do(editor, "delete").selection
    assert (selected(do(editor, "undo")), editor.redo_label) == (halves, "Delete")
    assert selected(do(editor, "undo")) == described(DIAGONAL, "M")
    assert (editor.design is first, editor.modified) == (True, False)
    assert selected(do(editor, "redo")) == halves
    assert do(editor, "flip").redo_label is None


def test_drawing_what_is_there_is_no_step():
    editor = do(editor_with(DIAGONAL), (0, 0), (1, 1))
    assert (editor.undo_label, editor.message) == (None, "That is already there.")


def test_escape_backs_out_one_level_at_a_time():
    editor = do(editor_with(DIAGONAL), "select-all", "move", (0, 0))
    states = [(do(editor, "cancel").has_picks, bool(editor.selection), editor.tool.name) for _ in range(3)]
    assert states == [(False, True, "move"), (False, False, "move"), (False, False, "line")]
    assert not drag(do(editor, (0, 0)), (0.5, 0.5), button="right").has_picks
    assert not editor.modified


def test_one_notification_for_each_call_and_only_what_changed_is_replaced():
    editor, calls = editor_with(DIAGONAL, OTHER_DIAGONAL), []
    unsubscribe = editor.subscribe(lambda: calls.append(editor.design))
    names = (
        "design",
        "selection",
        "violations",
        "symmetry",
        "snap",
        "pen",
        "tool",
        "options",
        "preview",
        "hover",
    )

    def changed(action):
        before, count = [getattr(editor, name) for name in names], len(calls)
        action()
        assert len(calls) == count + 1
        return {name for name, old in zip(names, before, strict=True) if getattr(editor, name) is not old}

    assert changed(lambda: editor.move((0, 0.001), RADIUS)) == {"hover"}
    assert changed(lambda: editor.move((0.001, 0), RADIUS)) == set()
    assert changed(lambda: editor.run("grid-square")) == {"snap"}
    assert changed(lambda: editor.run("pen-guide")) == {"pen"}
    assert changed(lambda: editor.click((0, 0), RADIUS)) == {"preview"}
    assert changed(lambda: editor.click((0.5, 1), RADIUS)) == {"design", "preview", "hover"}
    assert changed(lambda: editor.run("select-mountain")) == {"selection"}
    assert changed(lambda: editor.run("flip")) == {"design", "violations"}
    unsubscribe()
    assert calls[-1] is not do(editor, "undo").design


def test_hovering_explains_a_violation_and_names_a_line():
    editor = editor_with(DIAGONAL, OTHER_DIAGONAL)
    editor.move((0.505, 0.5), RADIUS)
    assert "Maekawa" in editor.hover.text
    assert editor.hover.violation.position == (0.5, 0.5)
    do(editor, "select").move((0.2, 0.2), RADIUS)
    assert (editor.hover.text, editor.hover.violation) == ("Mountain, 180°", None)
    editor.leave()
    assert editor.hover.line is None


@pytest.mark.parametrize(
    "action",
    [
        lambda e: e.run("no-such-command"),
        lambda e: e.run("undo"),
        lambda e: e.use("no-such-tool"),
        lambda e: e.press((np.nan, 0), RADIUS),
        lambda e: e.set_pen("X"),
        lambda e: e.set_pen(degrees=200),
        lambda e: e.set_option("parts", 1),
        lambda e: e.set_snap(divisions=0),
        lambda e: e.set_symmetry(0),
        lambda e: e.select(Selection(np.array([99]))),
        lambda e: e.generate("miura", {"angle": 100}),
        lambda e: e.trace(b"no image"),
        lambda e: drag(e, (2, 2), (3, 2)),
    ],
)
def test_bad_input_is_a_message(action):
    editor = Editor()
    action(editor)
    assert editor.failed
    assert not editor.message.startswith("That failed")
    assert not editor.modified
    assert not do(editor, (0, 0), (1, 1)).message


def test_a_fault_of_our_own_is_a_message_too(monkeypatch, caplog):
    editor = Editor()
    monkeypatch.setattr("creaselab_mesh.edits.add_lines", lambda *_: 1 / 0)
    assert "ZeroDivisionError" in do(editor, (0, 0), (1, 1), failing=True).message
    assert (editor.modified, len(caplog.records)) == (False, 1)
    monkeypatch.undo()
    assert do(editor, (0, 0), (1, 1)).modified


def test_a_generator_with_live_parameters_is_one_step_or_none():
    editor = Editor(first := replace(Design.blank(), material=creaselab.MATERIALS["card"]))
    for keep in (False, True):
        for cells in (2, 0, 3):
            editor.generate("miura", {"cells": (cells, 2)})
        editor.end_live(keep)
        assert (editor.design is first, editor.undo_label) == (not keep, "Generate" if keep else None)
    assert (editor.design.pattern.face_count, editor.design.material.name) == (6, "card")
    assert do(editor, "undo").design is first
    assert editor.undo_label is None


def test_lines_pass_between_editors_at_the_scale_of_their_sheet():
    design = (
        Design.blank()
        .add_lines([(0, 0), (0.5, 0.25)], "valley", 60)
        .add_lines([(0, 0.25), (0.5, 0)], "guide")
    )
    source = do(Editor(design), "select-border", "select-others", "cut")
    assert (creases(source.design), len(source.design.guides)) == (set(), 0)
    assert json.loads(source.clipboard.read())["edges_foldAngle"] == [60]
    target = Editor(Design.blank([(0, 0), (4, 0), (4, 4), (0, 4)]), source.clipboard)
    do(target, "paste", (0, 2))
    assert selected(target) == described([(0, 2), (2, 3)], "V")
    assert target.design.guides[target.selection.guides].tolist() == [[[0, 3], [2, 2]]]
    assert (target.tool.name, np.degrees(target.design.pattern.angles.max())) == ("line", pytest.approx(60))
    assert creases(do(source, "paste", "finish").design) == creases(design)


def test_a_whole_fold_file_can_be_pasted(tmp_path):
    creaselab.save(bird := creaselab.generate("bird-base"), tmp_path / "bird.fold")
    editor = Editor()
    editor.clipboard.write((tmp_path / "bird.fold").read_text())
    assert creases(do(editor, "paste", "finish").design) == creases(bird)


@pytest.mark.parametrize(
    "text", ["", "hello", "{", "{}", '{"vertices_coords": [[0, 0]], "edges_vertices": [[0, 1]]}']
)
def test_other_text_is_not_pasted(text):
    editor = Editor()
    editor.clipboard.write(text)
    assert "clipboard" in do(editor, "paste", failing=True).message


def test_the_traced_image_is_placed_faded_saved_and_undone(tmp_path):
    editor = Editor()
    editor.trace(data := image_file())
    assert editor.design._tracing.corners.tolist() == [[0, 0.75], [1, 0.75], [0, 0.25]]
    editor.run("place-image")
    drag(editor, (0, 0.75), (0.002, 1))
    drag(editor, (0.5, 0.75), (1, 0.998))
    for opacity in (0.4, 0.3, 0.2):
        faded = replace(editor.design._tracing, opacity=opacity)
        editor.commit(replace(editor.design, _tracing=faded), "Opacity", live=True)
    assert creaselab.save(editor.design, tmp_path / "a.fold") == ()
    assert any("image" in warning for warning in creaselab.save(editor.design, tmp_path / "a.cp"))
    read = creaselab.load(tmp_path / "a.fold")
    assert (read._tracing.image, read._tracing.opacity, read._extras) == (data, 0.2, None)
    assert read._tracing.corners.tolist() == [[0, 1], [2, 1], [0, 0]]
    assert do(editor, "undo").design._tracing.opacity == 0.5
    assert do(editor, "remove-image").design._tracing is None


def test_a_photograph_is_stood_upright_and_other_formats_become_png():
    (exif := Image.Exif())[0x0112] = 6
    for data, wanted in (
        (image_file("JPEG", exif=exif), ("JPEG", (20, 40))),
        (image_file("BMP"), ("PNG", (40, 20))),
    ):
        (editor := Editor()).trace(data)
        stored = Image.open(io.BytesIO(editor.design._tracing.image))
        assert (stored.format, stored.size) == wanted


@pytest.mark.parametrize("damage", [{"image": "AAAA"}, {"image": "é"}, {"corners": [1]}, {"opacity": 7}])
def test_a_damaged_image_does_not_cost_the_pattern(tmp_path, damage):
    (editor := editor_with(DIAGONAL)).trace(image_file())
    creaselab.save(editor.design, path := tmp_path / "a.fold")
    document = json.loads(path.read_text())
    document["creaselab:tracing"] |= damage
    path.write_text(json.dumps(document))
    read = creaselab.load(path)
    assert (read._tracing, creases(read)) == (None, creases(editor.design))
    assert [repair.place for repair in read.repairs] == ["creaselab:tracing"]


def test_pins_go_with_their_paper():
    pins = creaselab.Pin((0, 0)), creaselab.Pin((1, 1))
    editor = do(Editor(replace(Design.blank(), pins=pins, rigid=[(0.5, 0.9)])), "sheet-a4")
    assert (editor.design.pins, editor.design.rigid) == (pins[:1], ())
    assert "pins" in editor.message


def test_the_table_has_every_tool_and_the_keys_of_oriedita():
    keys = [(key, name) for name, row in COMMANDS.items() for key in row.shortcut.split("; ") if key]
    assert max(Counter(key for key, _ in keys).values()) == 1
    assert [dict(keys)[key] for key in [*"MVLCBPERN", "Esc"]] == [
        *("pen-mountain", "pen-valley", "pen-border", "flip", "bisector", "perpendicular", "extend"),
        *("mirror-line", "complete-vertex", "cancel"),
    ]
    assert set(TOOLS) < set(COMMANDS)
    assert all(row.label and row.menu and row.help.endswith(".") for row in COMMANDS.values())


def wander(seed, steps):
    """Yields after each random event. It returns to the tools often, and clicks on what is there."""
    random, editor = np.random.default_rng(seed), Editor(creaselab.generate("fish-base"))
    editor.trace(image_file())
    editor.reset(editor.design)
    yield editor

    def place():
        pattern = editor.design.pattern
        start, end = pattern.vertices[pattern.edges[random.integers(len(pattern.edges))]]
        anywhere = pattern.vertices.min(axis=0) + pattern.size * random.uniform(-0.1, 1.1, 2)
        return [start, start + 0.3 * (end - start), anywhere][random.integers(3)]

    for _ in range(steps):
        chance, radius = random.random(), RADIUS * editor.design.pattern.size
        button, modifiers = (
            random.choice(["left"] * 9 + ["right"]),
            [random.choice(["shift", "ctrl", *"......"])],
        )
        if len(editor.design.pattern.edges) > 400:
            editor.undo()
        elif chance < 0.1:
            editor.run(random.choice(list(COMMANDS)))
        elif chance < 0.2:
            editor.run(random.choice([*TOOLS, "finish", "select-all", "select-mountain", "copy", "paste"]))
        elif chance < 0.22:
            name = random.choice(list(PARAMETERS))
            editor.set_option(name, [True, 2, 3, (1, 1), (2, 1)][random.integers(5)])
        elif chance < 0.7:
            editor.click(place(), radius, modifiers)
        else:
            [editor.press, editor.move, editor.release][random.integers(3)](
                place(), radius, button, modifiers
            )
        yield editor


@pytest.mark.parametrize("seed", range(2))
def test_a_random_walk_never_fails_and_undoes_to_the_start(seed, caplog):
    designs = []
    for editor in wander(seed, 500):
        assert not caplog.records, caplog.text
        assert editor.prompt
        editor.sheet.check(editor.selection)
        if not designs or editor.design is not designs[-1]:
            designs.append(editor.design)
            assert audit(editor.design.pattern) is None
    count = 0
    while editor.undo_label:
        editor.undo()
        count += 1
    assert (editor.design is designs[0], editor.modified) == (True, False)
    assert count > 20
    for _ in range(count):
        editor.redo()
    assert editor.design is designs[-1]


def test_the_editor_needs_no_qt():
    script = "import sys, creaselab.editing.commands; sys.exit('PySide6' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_a_script_adds_reassigns_and_erases_lines():
    blank = Design.blank()
    crossed = blank.add_lines([DIAGONAL, OTHER_DIAGONAL], "mountain").add_lines([(0, 0.5), (1, 0.5)], "guide")
    assert (blank.pattern.face_count, crossed.pattern.face_count, len(crossed.guides)) == (1, 4, 1)
    changed = crossed.assign_lines([(0, 0), (0.5, 0.5)], "V", 90)
    assert creases(changed, "V") == described([(0, 0), (0.5, 0.5)], "V")
    assert changed.pattern.angles.max() == pytest.approx(np.pi / 2)
    erased = crossed.erase_lines([OTHER_DIAGONAL, [(0, 0.5), (1, 0.5)]])
    assert (creases(erased), len(erased.guides)) == (described(DIAGONAL, "M"), 0)
    assert area(Design.blank([(0, 0), (0, 2), (2, 0)])) == pytest.approx(2)
    assert blank.add_lines([], "M") is blank


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda d: d.add_lines(DIAGONAL, "ridge"), "no kind of line"),
        (lambda d: d.add_lines(DIAGONAL, "valley", 0), "fold angle"),
        (lambda d: d.add_lines([0, 0, 1, 1], "valley"), "shape"),
        (lambda d: d.add_lines([(0, 0), (1, np.inf)], "guide"), "finite"),
        (lambda d: d.add_lines([(0, 0), (1,)], "cut"), "equal length"),
        (lambda d: d.add_lines([(2, 0), (3, 0)], "cut"), "off the paper"),
        (lambda d: d.erase_lines(OTHER_DIAGONAL), "no line lies"),
        (lambda d: d.erase_lines([DIAGONAL, [(0, 0), (1, 0)]]), "outline"),
        (lambda d: d.blank([(0, 0), (1, 1)]), "three or more"),
    ],
)
def test_a_script_s_mistakes_raise(edit, cause):
    with pytest.raises(InputError, match=cause):
        edit(Design.blank().add_lines([(0, 0), (0.4, 0.4)], "M"))


def test_undo_forgets_its_oldest_steps_once_they_are_too_large(monkeypatch):
    monkeypatch.setattr("creaselab.editing.history.MOST_BYTES", 200_000)
    editor, depths = Editor(), []
    for number in range(1, 81):
        editor.commit(Design.blank().add_lines([(number / 100, 0), (0, 1)], "valley"), "Line")
        editor.undo()
        editor.redo()
        depths.append(len(editor._history.done))
    assert depths[:30] == list(range(1, 31))
    assert depths[-1] == depths[-20] < 50
