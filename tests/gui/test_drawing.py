"""Drawing in the real window, checked by its pixels."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDoubleSpinBox, QSpinBox, QToolBar, QToolButton, QToolTip

from creaselab import Design, Pin, generate, load
from creaselab.editing.toolbox import TOOLS
from creaselab_gui.dialogs import keys_of
from creaselab_gui.gallery import Gallery
from creaselab_gui.icons import ICONS
from creaselab_gui.pattern.outline import outline_of
from creaselab_gui.theme import DARK, LIGHT
from hands import LEFT, MIDDLE, RIGHT, is_near, pixels_of

RED, BLUE = LIGHT.lines["M"], LIGHT.lines["V"]
EAR = math.tan(math.pi / 8) / 2


def creases_of(design):
    pattern = design.pattern
    ends = pattern.vertices[pattern.edges].round(6).tolist()
    return sorted((sorted(pair), str(letter)) for pair, letter in zip(ends, pattern.assignments, strict=True))


def paper_in(view):
    """How many pixels show the paper's red front."""
    red, green, _ = np.moveaxis(pixels_of(view), 2, 0)
    return int((red > green + 50).sum())


def test_a_bird_base_is_drawn_folded_undone_saved_and_reopened(new_hands, wait_until, tmp_path):
    hands = new_hands()
    window, editor = hands.window, hands.editor

    def crease(start, end, how=hands.click):
        """Each fold goes on from the last, which must not depend on how far the solver had got."""
        how(start, end)
        wait_until(lambda: window.fold.controls.is_settled)

    wait_until(lambda: window.fold.controls.is_settled)
    hands.keys("G")
    hands.click((0.505, 0), (0.495, 1), (0, 0.5), (1, 0.505))
    hands.keys("V")
    crease((0.005, 0.005), (0.995, 1), hands.drag)
    window.commands["angle-22.5"].trigger()
    window.commands["symmetry-diagonal"].trigger()
    hands.keys("M")
    low, right, centre = (0.5, EAR), (1 - EAR, 0.5), (0.5, 0.5)
    for start, end in [((0, 0), low), ((1, 0), low), (centre, low), ((1, 1), right), ((1, 0), right)]:
        crease(start, end)
    crease(centre, right)
    hands.keys("V")
    crease(low, right)
    bird = creases_of(generate("bird-base"))
    assert creases_of(editor.design) == bird
    assert not editor.violations
    assert hands.share_drawn((0.05, 0.1 * EAR), (0.45, 0.9 * EAR), RED) == 1
    assert hands.share_drawn((0.1, 0.1), (0.4, 0.4), BLUE) > 0.3

    wait_until(lambda: window.fold.is_settled)
    model = window.fold.model()
    assert model.report.converged
    assert model.report.reached > 0.97
    # A flat bird base is a thin diamond: no two points are further apart than the sheet's side.
    assert np.linalg.norm(model.positions[:, None] - model.positions, axis=2).max() < 0.152
    folded = pixels_of(window.fold.viewport)
    assert paper_in(window.fold.viewport) > 5000
    hands.keys(*["Ctrl+Down"] * 5)
    wait_until(lambda: window.fold.is_settled)
    assert (pixels_of(window.fold.viewport) != folded).any(axis=2).mean() > 0.03

    petal = ((0.55, EAR + 0.05), (0.95 - EAR, 0.45))
    hands.keys("Ctrl+Z")
    assert hands.share_drawn(*petal, BLUE) == 0
    hands.keys("Ctrl+Shift+Z")
    assert window.isWindowModified()
    hands.keys("Ctrl+S", answers=[tmp_path / "bird"])
    assert not window.isWindowModified()
    assert window.close()

    again = new_hands()
    again.window.recent.aboutToShow.emit()
    again.window.recent.actions()[0].trigger()
    assert again.window.windowTitle().startswith("bird.fold")
    assert creases_of(again.editor.design) == bird
    assert again.share_drawn(*petal, BLUE) > 0.3


@pytest.mark.parametrize("cells", [0, 40], ids=["sparse", "crowded"])
def test_mountain_and_valley_differ_without_colour(hands, cells):
    across = [[(x, 0), (x, 0.2)] for x in np.linspace(0.01, 0.99, cells)]
    across += [[(0, y), (1, y)] for y in np.linspace(0.01, 0.2, cells)]
    hands.window.files.start(Design.blank().add_lines(across, "mountain") if cells else Design.blank())
    for key, y in (("M", 0.4), ("V", 0.7)):
        hands.keys(key)
        hands.click((0, y), (1, y))
    mountain, valley = (
        (hands.along((0.1, y), (0.9, y)).mean(axis=2)[:, 3:6] < 200).any(axis=1).mean() for y in (0.4, 0.7)
    )
    assert mountain == 1
    assert 0.4 < valley < 0.9


def test_a_preview_follows_the_pointer_until_escape_and_right_drag_erases(hands):
    status, diagonal = hands.window.status, ((0.1, 0.1), (0.4, 0.4))
    first = status.prompt
    hands.click((0, 0))
    hands.hover((0.995, 0.995))
    assert status.prompt not in ("", first)
    assert status.position == "Vertex   1, 1"
    assert hands.share_drawn(*diagonal, RED) == 1
    hands.keys("Esc")
    assert (hands.share_drawn(*diagonal, RED), status.prompt, hands.editor.modified) == (0, first, False)
    hands.drag((0, 0), (1, 1))
    assert hands.share_drawn(*diagonal, RED) == 1
    hands.drag((0.2, 0.7), (0.8, 0.3), RIGHT)
    assert hands.share_drawn(*diagonal, RED) == 0


def scroll(view, at, notches=0, glide=(0, 0), phase=Qt.ScrollPhase.NoScrollPhase):
    nothing = (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
    event = QWheelEvent(at, at, QPoint(*glide), QPoint(0, 120 * notches), *nothing, phase, False)
    QApplication.sendEvent(view, event)


def test_the_wheel_zooms_at_the_pointer_and_dragging_pans(hands):
    view, point = hands.view, (0.8, 0.3)
    fitted, at = view.viewport, QPointF(*view.viewport.to_pixels(point))
    scroll(view, at, notches=3)
    assert view.viewport.scale > 1.5 * fitted.scale
    assert view.viewport.to_sheet(at.toTuple()) == pytest.approx(point)
    target = hands.pixel((0.7, 0.4))
    hands.drag(point, (0.7, 0.4), MIDDLE)
    assert (hands.pixel(point) - target).manhattanLength() <= 2
    before = hands.pixel(point)
    scroll(view, at, notches=1, glide=(7, -9), phase=Qt.ScrollPhase.ScrollUpdate)
    assert hands.pixel(point) - before == QPoint(7, -9)
    hands.keys("Ctrl+0")
    assert view.viewport == fitted
    assert not hands.editor.modified


def test_a_fault_is_marked_explained_and_listed(hands, wait_until):
    hands.click((0, 0), (1, 1), (1, 0), (0, 1))
    mark = ((0.51, 0.5), (0.51, 0.5))
    assert is_near(hands.along(*mark), LIGHT.fault, within=5).any()

    def is_explained():
        for x in (0.505, 0.5):  # As a hand trembles: any event about the focus takes a tip away.
            hands.hover((x, 0.5))
        return QToolTip.isVisible()

    wait_until(is_explained)
    assert "Maekawa" in QToolTip.text()
    faults, scale = hands.window.panels.faults, hands.view.viewport.scale
    QTest.mouseClick(faults.list.viewport(), LEFT, pos=QPoint(10, 5))
    assert "Maekawa" in faults.detail.text()
    assert hands.view.viewport.centre == (0.5, 0.5)
    assert hands.view.viewport.scale > 4 * scale


def test_thousands_of_faults_are_marked(hands):
    ticks = np.linspace(0.02, 0.98, 45)
    lines = [[(t, 0), (t, 1)] for t in ticks] + [[(0, t), (1, t)] for t in ticks]
    hands.window.files.start(Design.blank().add_lines(lines, "valley"))
    assert is_near(pixels_of(hands.view), LIGHT.fault, within=5).sum() > 9 * 45**2
    hands.keys("F4")
    assert not is_near(pixels_of(hands.view), LIGHT.fault, within=5).any()


def test_the_outline_follows_a_hole_but_not_a_mere_crease():
    blank = Design.blank()
    square = outline_of(blank.pattern)
    assert outline_of(blank.add_lines([(0, 0.3), (0.6, 1)], "valley").pattern, square) is square
    loop = np.array([(0.2, 0.2), (0.6, 0.2), (0.2, 0.6)])
    holed = blank.add_lines(np.stack([loop, np.roll(loop, 1, axis=0)], axis=1), "border")
    assert len(outline_of(holed.pattern, square).segments) == 4 + 3


def test_holes_that_touch_the_border_are_not_filled(hands):
    diamond = np.array([(0, 0.5), (0.5, 0.3), (1, 0.5), (0.5, 0.7)])
    holed = Design.blank().add_lines(np.stack([diamond, np.roll(diamond, 1, axis=0)], axis=1), "border")
    hands.window.files.start(holed)
    assert is_near(hands.along((0.3, 0.5), (0.7, 0.5)), LIGHT.desk, within=0).all()
    for y in (0.1, 0.9):
        assert is_near(hands.along((0.1, y), (0.9, y)), LIGHT.paper, within=0).all()


def test_on_a_large_pattern_the_faults_and_the_fold_catch_up_with_an_edit(hands, wait_until, monkeypatch):
    for name in ("editing.live", "editing.fold_controls"):
        monkeypatch.setattr(f"creaselab.{name}.MANY_EDGES", 0)
    monkeypatch.setattr("creaselab_gui.pattern.faults.MOST_EDGES_AT_ONCE", 0)
    hands.click((0, 0), (1, 1), (1, 0), (0, 1))
    assert not hands.view.faults.violations
    wait_until(lambda: hands.view.faults.violations and hands.window.fold.is_settled)
    assert hands.window.fold.model().design is hands.editor.design


def test_a_repair_zooms_to_its_place(hands):
    border = "1 0 0 100 0\n1 100 0 100 100\n1 100 100 0 100\n1 0 100 0 0\n"
    Path("twice.cp").write_text(border + "2 0 0 100 50\n3 0 0 100 50\n")
    hands.keys("Ctrl+O", answers=["twice.cp"])
    repairs = hands.window.panels.repairs
    assert repairs.isVisible()
    QTest.mouseClick(repairs.list.viewport(), LEFT, pos=QPoint(10, 5))
    assert hands.view.viewport.centre == load("twice.cp").repairs[0].position


def test_the_panels_set_angles_and_credits(hands):
    panels, editor = hands.window.panels, hands.editor
    hands.type_into(panels.drawing.angle, "90")
    hands.click((0, 0), (1, 1))
    assert editor.design.pattern.angles.min() == pytest.approx(-math.pi / 2)
    hands.keys("Ctrl+A")
    assert hands.share_drawn((0.2, 0.204), (0.8, 0.804), LIGHT.selection) > 0.9
    hands.type_into(panels.drawing.selected_angle, "22,5")
    assert editor.design.pattern.angles.min() == pytest.approx(-math.pi / 8)
    panels.reveal(panels.sheet)
    hands.type_into(panels.sheet.title, "Vase <b>")
    hands.type_into(panels.sheet.sheet_size, "240")
    assert (editor.design.title, editor.design.sheet_size, editor.pen.letter) == ("Vase <b>", 0.24, "M")
    hands.keys("Ctrl+Z", "Ctrl+Z")
    assert (panels.sheet.title.text(), panels.sheet.sheet_size.value()) == ("", 150)


def test_letters_and_undo_reach_the_window_from_a_number_box(hands):
    window = hands.window
    for box in (window.panels.sheet.sheet_size, window.fold.findChild(QSpinBox)):
        window.panels.reveal(window.panels.sheet)
        hands.keys("M")
        hands.click((0, 0), (1, 1))
        box.setFocus()
        QTest.keyClick(window.windowHandle(), Qt.Key.Key_Down)
        assert box.hasFocus()
        QTest.keyClick(window.windowHandle(), "v")
        assert hands.editor.pen.letter == "V"
        for _ in range(2):
            QTest.keyClick(window.windowHandle(), "z", Qt.KeyboardModifier.ControlModifier)
        assert not hands.editor.modified


def test_a_generator_is_live_but_never_replaces_a_drawing_unasked(hands, wait_until):
    panel, editor = hands.window.panels.generate, hands.editor
    hands.window.panels.reveal(panel)
    hands.click((0, 0), (1, 1))
    drawn, across = editor.design, panel.parameters.findChild(QDoubleSpinBox)
    hands.type_into(across, "3")
    panel.catch_up()
    assert editor.design is drawn
    QTest.mouseClick(panel.button, LEFT)
    assert editor.design.pattern.face_count == 3 * 8
    hands.type_into(across, "5")
    wait_until(lambda: editor.design.pattern.face_count == 5 * 8)
    hands.keys("Ctrl+Z")
    assert editor.design is drawn


def test_the_traced_image_is_upright_and_holds_are_shown(hands):
    picture = Image.new("RGB", (40, 40), "white")
    picture.paste("black", (0, 0, 20, 20))
    picture.save("sketch.png")
    hands.answering(hands.window.commands["trace-image"].trigger, "sketch.png")
    assert hands.along((0.1, 0.6), (0.4, 0.9)).max() < 140
    assert hands.along((0.1, 0.1), (0.9, 0.4)).min() == 255
    hands.editor.commit(replace(hands.editor.design, rigid=((0.5, 0.5),)), "Rigid")
    assert hands.along((0.1, 0.1), (0.9, 0.4)).max() < 240
    hands.editor.commit(replace(hands.editor.design, pins=(Pin((0.5, 0.2), (0, 0, 0)),)), "Pin")
    assert is_near(pixels_of(hands.view), LIGHT.highlight, within=5).any()


def test_a_newcomer_meets_the_gallery_once_and_one_click_folds_a_crane(hands, wait_until):
    window = hands.window
    window.greet(with_gallery=True)
    cards = window.findChild(Gallery).list
    plain = cards.item(0).icon().cacheKey()
    wait_until(lambda: cards.item(0).icon().cacheKey() != plain)
    assert paper_in(cards.viewport()) > 1000
    QTest.mouseClick(cards.viewport(), LEFT, pos=cards.visualItemRect(cards.item(0)).center())
    assert hands.editor.design.title == "Crane"
    wait_until(lambda: window.fold.is_settled)
    assert window.fold.model().report.reached > 0.97
    assert paper_in(window.fold.viewport) > 5000
    window.greet(with_gallery=True)
    assert QApplication.activeModalWidget() is None


def test_the_theme_switches_and_is_remembered(hands, wait_until):
    hands.window.commands["theme-dark"].trigger()
    assert is_near(hands.along((0.2, 0.2), (0.8, 0.8)), DARK.paper, within=0).all()
    assert np.median(pixels_of(hands.window.panels)) < 60
    assert hands.window.files.preferences.get("theme", "") == "dark"
    hands.window.commands["theme-light"].trigger()
    assert np.median(pixels_of(hands.window.panels)) > 200


def test_the_window_fits_a_laptop_and_never_hides_a_tool(hands, wait_until):
    hands.window.resize(1, 1)
    wait_until(lambda: hands.window.height() < 800)
    assert hands.window.width() <= 1280
    buttons = hands.window.findChild(QToolBar, "tools").findChildren(QToolButton)
    assert all(button.isVisible() for button in buttons if button.defaultAction())


def test_the_toolbar_gives_up_words_before_buttons(hands, wait_until):
    bar = hands.window.findChild(QToolBar, "main")
    buttons = [bar.widgetForAction(action) for action in bar.actions() if not action.isSeparator()]
    with_words = []
    for width in (1590, 1024, 1590):
        hands.window.resize(width, 760)
        wait_until(lambda width=width: bar.width() == hands.window.width() and abs(bar.width() - width) < 200)
        wait_until(lambda: all(button.isVisible() for button in buttons))
        with_words.append(
            sum(each.toolButtonStyle() != Qt.ToolButtonStyle.ToolButtonIconOnly for each in buttons)
        )
    assert 0 < with_words[1] < with_words[0] == with_words[2]


def test_no_two_commands_share_a_key_and_each_icon_has_a_command(hands):
    rows = hands.window.commands.rows
    keys = [key.toString() for row in rows.values() for key in keys_of(row)]
    assert "" not in keys
    assert sorted(keys) == sorted(set(keys))
    assert set(ICONS) - set(rows) == {"creaselab"}
    assert set(TOOLS) <= set(rows)


def test_the_manual_lists_every_key(hands):
    manual = (Path(__file__).parents[2] / "docs/editor.md").read_text(encoding="utf-8")
    listed = [line for line in manual.split("\n## Keys\n")[1].splitlines() if line.startswith("| `")]
    wanted = [
        "| `{}` | {} | {} |".format(row.shortcut.replace("; ", "`, `"), row.menu.split("/")[0], row.help)
        for row in hands.window.commands.rows.values()
        if row.shortcut
    ]
    assert listed == wanted, "the table should be:\n" + "\n".join(wanted)
