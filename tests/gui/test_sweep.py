from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from batch_faults import Faults, column, has_ended
from bistability import SCENE
from creaselab_gui.sweep import SweepDialog


def opened(hands):
    hands.window.run("sweep")
    return hands.window.findChild(SweepDialog)


def choose(dialog, *sweep):
    for box, line, (name, values) in zip(dialog.names, dialog.values, sweep, strict=False):
        assert box.findText(name) > 0
        box.setCurrentText(name)
        line.setText(values)


def press(button):
    QTest.mouseClick(button, Qt.MouseButton.LeftButton)


def test_the_open_towers_geometry_is_swept_and_saved(hands, wait_until, tmp_path):
    hands.window.files.open(SCENE)
    dialog = opened(hands)
    choose(dialog, ("height", "0.6, 1.5"), ("twist", "30:"))
    assert "is not a range" in dialog.message.text()
    choose(dialog, ("height", "0.6, 1.5"), ("twist", "30"))
    assert dialog.message.text() == "2 cases."
    press(dialog.start_button)
    wait_until(lambda: not dialog.running)
    assert dialog.message.text() == "Of 2 cases: 2 ok; 1 bistable."
    assert not dialog.picture.pixmap.isNull()
    dialog.setModal(False)
    dialog.hide()  # The hands answer whichever dialog is modal.
    hands.answering(dialog.table_button.click, tmp_path / "tower.csv")
    assert column(tmp_path / "tower.csv", "bistable") == ["false", "true"]


def test_a_slip_is_explained_and_cancel_stops_the_work(hands, wait_until, tmp_path, monkeypatch):
    faults = Faults(tmp_path / "faults")
    monkeypatch.setenv("PYTHONPATH", faults.path)
    hands.window.files.new(replace(hands.editor.design, title="hang"))
    dialog = opened(hands)
    dialog.names[0].setCurrentText("precent")
    press(dialog.start_button)
    wait_until(lambda: not dialog.running)
    assert "did you mean 'percent'?" in dialog.message.text()
    choose(dialog, ("percent", "50"))
    press(dialog.start_button)
    wait_until(lambda: faults.begun)
    worker, _ = faults.hanging()
    press(dialog.start_button)
    wait_until(lambda: not dialog.running)
    assert dialog.message.text() == "The sweep was cancelled."
    assert has_ended(worker)
    assert not dialog.table_button.isEnabled()
