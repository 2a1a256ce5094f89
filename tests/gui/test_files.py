"""Nothing that the window does with files may lose work."""

import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from creaselab import Design, InputError, generate, load, save
from creaselab.editing import exporting, live
from creaselab.formats.models import MODEL_WRITERS
from creaselab.formats.writers import WRITERS
from creaselab_gui.gallery import Gallery
from creaselab_gui.theme import DARK, LIGHT
from hands import LEFT, is_near, pixels_of

DIAGONAL = Design.blank().add_lines([(0, 0), (1, 1)], "valley")
# The real command, with hands that draw two creases once the window is up, and then run a line of code.
VICTIM = """
import sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from creaselab.cli.main import main
from creaselab_gui.window import MainWindow
from hands import Hands

def work():
    (window,) = [each for each in QApplication.topLevelWidgets() if isinstance(each, MainWindow)]
    Hands(window).click((0, 0.5), (1, 0.5), (0.5, 0), (0.5, 1), (0, 1))
    raise ZeroDivisionError("in a slot")

application = QApplication([])
QTimer.singleShot(0, work)
sys.exit(main(["edit", "work.fold"]))
"""


def faces(hands):
    return hands.editor.design.pattern.face_count


def opened(hands, name, design=DIAGONAL):
    save(design, name)
    hands.keys("Ctrl+O", answers=[name])
    return Path(name)


def test_work_is_recovered_after_the_process_is_killed(new_hands, wait_until, home, tmp_path):
    save(DIAGONAL, "work.fold")
    environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[1])}
    victim = subprocess.Popen([sys.executable, "-c", VICTIM], env=environment, stderr=subprocess.DEVNULL)
    try:
        wait_until(lambda: list(home.glob("autosave/*.fold")) or victim.poll() is not None)
        assert victim.poll() is None, "the exception in a slot ended the window"
        hands = new_hands()
        assert not hands.window.files.offer_recovery(), "a living window's work was offered"
    finally:
        victim.kill()
        victim.wait()
    hands.window.greet(with_gallery=True)
    assert "work.fold" in hands.window.notices.shown["recovery"].text
    assert not new_hands().window.files.offer_recovery(), "two windows offered the same work"
    hands.press("recovery", "Recover")
    assert (faces(hands), hands.window.isWindowModified()) == (6, True)
    assert hands.share_drawn((0.1, 0.5), (0.4, 0.5), LIGHT.lines["M"]) == 1
    assert load("work.fold").pattern.face_count == 2
    hands.keys("Ctrl+S")
    assert load("work.fold").pattern.face_count == 6
    assert hands.window.close()
    assert not list(home.glob("autosave/*"))


def test_an_edit_is_autosaved_by_itself_and_later_keeps_it(new_hands, wait_until, home):
    first = new_hands()
    first.click((0, 0), (1, 1))
    wait_until(lambda: list(home.glob("autosave/*.fold")))
    first.window.shut_down(keep_work=True)
    second = new_hands()
    for answer, left in (("Later", 1), ("Discard", 0)):
        assert second.window.files.offer_recovery()
        second.press("recovery", answer)
        assert len(list(home.glob("autosave/*.fold"))) == left


def test_a_failing_autosave_is_told(new_hands, wait_until, home):
    home.write_text("a file where the folder should be")
    hands = new_hands()
    hands.click((0, 0), (1, 1))
    wait_until(lambda: "autosave" in hands.window.notices.shown)


def test_changes_are_never_lost_unasked(hands):
    hands.click((0, 0), (1, 1))
    hands.keys("Ctrl+N", answers=["Cancel"])
    hands.keys("Ctrl+Q", answers=["Save", lambda dialog: dialog.reject()])
    assert (faces(hands), hands.window.isVisible()) == (2, True)
    hands.keys("Ctrl+N", answers=["Save", "kept.fold"])
    assert (faces(hands), load("kept.fold").pattern.face_count) == (1, 2)
    hands.click((0, 0), (1, 1))
    hands.keys("Ctrl+Q", answers=["Discard"])
    assert not hands.window.isVisible()


def test_save_takes_a_number_that_is_being_typed_the_symmetry_and_the_colours(hands):
    path, window = opened(hands, "kept.fold"), hands.window
    window.commands["symmetry-diagonal"].trigger()
    window.fold.controls.set_colour(0, (1, 2, 3))
    symmetry, box = hands.editor.symmetry, window.panels.sheet.sheet_size
    window.panels.reveal(window.panels.sheet)
    hands.activate()
    box.setFocus()
    box.selectAll()
    QTest.keyClicks(box, "240")
    QTest.keySequence(box, "Ctrl+S")
    assert (load(path).sheet_size, hands.editor.modified, box.hasFocus()) == (0.24, False, True)
    hands.keys("Ctrl+N")
    assert not hands.editor.symmetry
    assert window.fold.controls.look.colours[0] != (1, 2, 3)
    hands.keys("Ctrl+O", answers=[path])
    assert (hands.editor.symmetry, window.fold.controls.look.colours[0]) == (symmetry, (1, 2, 3))


LAMP = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100" fill="none">
<g id="Outline of it"><path d="M0 0H100V60H0Z" stroke="black"/></g>
<g id="Waves"><path d="M0 15Q50 30 100 15" stroke="#ff6600"/><path d="M40 40h20" stroke="teal"/></g></svg>"""


def choosing(**kinds):
    """An answer to the dialog on how to read a file, by the colours' digits."""

    def answer(dialog):
        for digits, keys in kinds.items():
            QTest.keyClicks(dialog.rows[f"#{digits[1:]}"].kind, keys)
        dialog.accept()

    return answer


def test_unknown_colours_are_asked_about_and_can_be_changed_later(hands):
    def shallower(dialog):
        assert dialog.rows["#008080"].kind.currentText() == "Cut"
        assert "curved crease" in dialog.outcome.text()
        assert list(dialog.rows)[-2:] == ["Waves", "Outline of it"]
        dialog.rows["#ff6600"].angle.setValue(60)
        dialog.accept()

    Path("lamp.svg").write_text(LAMP)
    hands.keys("Ctrl+O", answers=["lamp.svg", "Cancel"])
    assert hands.window.files.document.source is None
    hands.keys("Ctrl+O", answers=["lamp.svg", choosing(xff6600="v", x008080="c")])
    assert set(hands.editor.design.pattern.assignments) - {"J"} == {"B", "V", "C"}
    hands.answering(hands.window.commands["read-otherwise"].trigger, shallower)
    hands.keys("Ctrl+R")
    assert hands.editor.design.pattern.angles.max() == pytest.approx(np.pi / 3)


def test_a_gap_is_closed_with_a_tolerance_and_a_reading_that_fails_is_not_taken(hands):
    def wider(dialog):
        QTest.keyClicks(dialog.rows["#000000"].kind, "l")
        dialog.accept()
        assert dialog.isVisible()
        assert "no lines" in dialog.outcome.text()
        QTest.keyClick(dialog.rows["#000000"].kind, Qt.Key.Key_Home)
        dialog.tolerance.setValue(12)
        dialog.accept()

    Path("gap.svg").write_text(LAMP.partition("\n")[0] + '<path d="M0 0H100V60H0V10" stroke="black"/></svg>')
    hands.keys("Ctrl+O", answers=["gap.svg"])
    hands.answering(hands.window.commands["read-otherwise"].trigger, wider)
    assert [repair.kind for repair in hands.editor.design.repairs] == ["gap"]


def test_an_example_file_opens_as_a_new_design(hands):
    hands.window.show_gallery()
    QTest.mouseClick(hands.window.findChild(Gallery).others["Pop-up"], LEFT)
    assert "C" in hands.editor.design.pattern.assignments
    assert hands.window.files.document.source is None


def test_a_bad_file_or_a_fault_of_ours_is_a_message(hands, monkeypatch):
    hands.click((0, 0), (1, 1))
    Path("bad.fold").write_text("{")
    hands.keys("Ctrl+O", answers=["bad.fold"])
    assert "bad.fold" in hands.window.notices.shown["error"].text
    monkeypatch.setattr("creaselab.editing.document.encode_fold", lambda design: 1 / 0)
    hands.keys("Ctrl+S", answers=["mine.fold"])
    assert "ZeroDivisionError" in hands.window.notices.shown["error"].text
    assert (faces(hands), hands.editor.modified, Path("mine.fold").exists()) == (2, True, False)


def test_a_failed_save_keeps_the_window_open_and_offers_another_place(hands, tmp_path):
    Path("gone").mkdir()
    path = opened(hands, "gone/work.fold")
    hands.click((1, 0), (0, 1))
    path.unlink()
    path.parent.rmdir()
    hands.keys("Ctrl+Q", answers=["Save"])
    assert (hands.window.isVisible(), hands.editor.modified) == (True, True)
    hands.answering(lambda: hands.press("error", "Save as..."), tmp_path / "other.fold")
    assert load("other.fold").pattern.face_count == 4


@pytest.mark.parametrize("name", ["import.svg", "import.cp"])
def test_save_leaves_an_import_alone(hands, name):
    before = opened(hands, name).read_bytes()
    hands.keys("Ctrl+S", answers=[lambda dialog: dialog.accept()])
    assert Path(name).read_bytes() == before
    assert load("import.fold").pattern.face_count == 2


def test_a_file_that_another_program_changed_is_not_saved_over_unasked(hands):
    path = opened(hands, "shared.fold")
    hands.click((1, 0), (0, 1))
    save(generate("crane"), path)
    hands.keys("Ctrl+S", answers=["Cancel"])
    assert load(path).title == "Crane"
    hands.keys("Ctrl+S", answers=["Replace"])
    assert load(path).pattern.face_count == 4


def test_a_changed_file_is_reloaded_and_that_can_be_undone(hands, wait_until):
    path, notices = opened(hands, "watched.fold"), hands.window.notices.shown
    save(DIAGONAL.add_lines([(1, 0), (0, 1)], "mountain"), path)
    wait_until(lambda: faces(hands) == 4)
    assert not hands.editor.modified
    hands.keys("Ctrl+Z")
    assert faces(hands) == 2
    save(Design.blank(), path)
    wait_until(lambda: "disk" in notices)
    assert faces(hands) == 2
    hands.press("disk", "Reload")
    assert faces(hands) == 1
    path.write_text("{")
    wait_until(lambda: "disk" in notices)
    assert faces(hands) == 1


def test_a_dropped_file_opens(hands, wait_until, tmp_path):
    save(DIAGONAL, "dropped.opx")
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(tmp_path / "dropped.opx")])
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(QPointF(300, 300), Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(hands.window, event)
    wait_until(lambda: faces(hands) == 2)


def test_the_last_model_goes_as_soon_as_another_file_is_opened(hands, wait_until, monkeypatch):
    fold, go_on, sheet_of = hands.window.fold, threading.Event(), live.sheet_of
    wait_until(lambda: fold.is_settled)
    assert np.ptp(pixels_of(fold.viewport), axis=(0, 1)).any()
    monkeypatch.setattr(live, "sheet_of", lambda *given: go_on.wait(60) and sheet_of(*given))
    try:
        opened(hands, "next.fold")
        wait_until(lambda: fold.viewport.picture is None)
        assert not np.ptp(pixels_of(fold.viewport), axis=(0, 1)).any()
    finally:
        go_on.set()
    wait_until(lambda: fold.is_settled)
    assert fold.viewport.picture.shown.live.request.design is hands.editor.design


def test_every_format_is_exported(hands, wait_until):
    window = hands.window
    window.files.start(Design.blank().add_lines([(0, 0), (1, 1)], "valley", 90))
    wait_until(lambda: window.fold.is_settled)
    jobs = [("Ctrl+E", f"flat{suffix}") for suffix in WRITERS]
    jobs += [("Ctrl+Shift+E", f"model{suffix}") for suffix in MODEL_WRITERS if suffix not in (".gif", ".mp4")]
    for chord, name in jobs:
        hands.keys(chord, answers=[name])
        wait_until(lambda: window.exports.running is None)
        assert Path(name).stat().st_size > 50
        if name == "flat.cp":
            assert "angle" in window.notices.shown["export"].text
    assert np.ptp(json.loads(Path("model.fold").read_text())["vertices_coords"], axis=0).min() > 0

    def both_sides(dialog):
        dialog.creases.display("both")
        dialog.accept()

    hands.answering(window.commands["export-cutter"].trigger, both_sides, "front.svg", "back.svg")
    wait_until(lambda: window.exports.running is None)
    assert Path("front.svg").read_text() != Path("back.svg").read_text()
    assert "error" not in window.notices.shown


def test_editing_goes_on_during_an_export_and_cancel_writes_nothing(hands, wait_until, monkeypatch):
    go_on, fold = threading.Event(), exporting.fold
    monkeypatch.setattr(exporting, "fold", lambda *given, **named: go_on.wait(60) and fold(*given, **named))
    wait_until(lambda: hands.window.fold.is_settled)
    hands.keys("Ctrl+Shift+E", answers=["slow.gif"])
    export = hands.window.exports.running
    hands.click((0, 0), (1, 1))
    hands.press("exporting", "Cancel")
    go_on.set()
    export.wait()
    assert (faces(hands), Path("slow.gif").exists()) == (2, False)


def test_an_export_that_fails_names_its_file(hands, wait_until, monkeypatch):
    def refuse(*_, **__):
        raise InputError("the disk is full")

    monkeypatch.setattr(exporting, "save", refuse)
    hands.keys("Ctrl+E", answers=["flat.svg"])
    wait_until(lambda: not hands.window.exports.running)
    assert hands.window.notices.shown["error"].text == "flat.svg was not exported. The disk is full."


def edit(*words, **variables):
    command = [sys.executable, "-c", "import sys, creaselab.cli.main as m; sys.exit(m.main())", "edit"]
    return subprocess.run(
        [*command, *map(str, words)], env={**os.environ, **variables}, capture_output=True, text=True
    )


@pytest.mark.parametrize("variables", [{}, {"DISPLAY": "", "WAYLAND_DISPLAY": ""}], ids=["display", "none"])
def test_a_screenshot_shows_the_pattern_and_the_settled_fold(tmp_path, home, variables):
    save(generate("kite-base"), tmp_path / "kite.fold")
    done = edit(tmp_path / "kite.fold", "--screenshot", tmp_path / "out.png", "--theme", "dark", **variables)
    assert (done.returncode, done.stderr) == (0, "")
    assert not [path for path in home.rglob("*") if path.is_file()]
    pixels = np.array(Image.open(tmp_path / "out.png").convert("RGB")).astype(int)
    left, right = np.array_split(pixels, [int(0.42 * pixels.shape[1])], axis=1)
    assert is_near(left[100:], DARK.lines["M"], within=40).sum() > 500
    assert (right[..., 0] > right[..., 1] + 50).sum() > 5000


@pytest.mark.skipif(sys.platform != "linux", reason="the platform plugins are Linux's")
def test_where_qt_would_abort_the_command_explains():
    done = edit(QT_QPA_PLATFORM="no-such-platform")
    assert done.returncode == 2
    assert "unset QT_QPA_PLATFORM" in done.stderr
