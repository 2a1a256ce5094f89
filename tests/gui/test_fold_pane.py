import sys
import threading
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPalette, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QToolButton

import creaselab
from creaselab.editing import live, orbit
from creaselab.editing.editor import Editor
from creaselab.editing.fold_gestures import places_of
from creaselab_gui.fold import FoldPane, opengl, overlay, viewport
from creaselab_gui.fold.pictures import Pictures
from creaselab_kernels.cuda import gpu
from creaselab_kernels.device import BackendError
from creaselab_lattice.solvers.equilibrium import Equilibrium
from creaselab_mesh.planarize import planarize
from creaselab_mesh.selection import Selection
from drawings import box, draw

LEFT, MIDDLE = Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton
BACKGROUND = (0, 40, 0)
in_both_views = pytest.mark.parametrize("renderer", ["opengl", "software"], indirect=True)


def design_of(*creases):
    return creaselab.Design(planarize(draw(box(0, 0, 4, 3), *creases)).pattern)


BLANK, BOOK = design_of(), design_of(("V", (2, 0), (2, 3)))


class User:
    """Works a pane with the mouse, and looks at its pixels."""

    def __init__(self, wait_until):
        self.editor, self.wait_until = Editor(BLANK), wait_until
        self.pane = FoldPane(self.editor)
        self.view = self.pane.viewport
        palette = self.view.palette()
        palette.setColor(QPalette.ColorRole.Base, QColor(*BACKGROUND))
        self.view.setPalette(palette)
        self.pane.resize(440, 480)
        self.pane.show()
        self.settle()

    def settle(self):
        self.wait_until(lambda: self.pane.is_settled)

    def draw(self, design, percent):
        """As an edit, so that the camera still looks at the front from the lower edge."""
        self.pane.set_percent(percent)
        self.settle()  # Else the pose would depend on how far the solver got before the edit.
        self.editor.commit(design, "Draw")
        self.settle()

    def push(self, command):
        QTest.mouseClick(self.pane.findChild(QToolButton, f"fold-{command}"), LEFT)

    def run(self, name):
        next(each for each in self.pane.commands if each.name == f"fold-{name}").run(self.editor)

    def choose(self, choice, text):
        QTest.keyClicks(choice, text)
        self.settle()

    def place(self, point):
        return places_of(self.view.picture.shot.shape, [point])[0]

    def on_screen(self, point):
        return self.view.picture.shot.camera.project(self.place(point)[None])[0, :2]

    def pixel(self, point):
        """For the mouse, whose places are the pixels' corners."""
        return QPoint(*map(round, self.on_screen(point)))

    def click(self, point, modifier=Qt.KeyboardModifier.NoModifier):
        QTest.mouseClick(self.view, LEFT, modifier, self.pixel(point))
        self.settle()

    def drag(self, start, by, button=LEFT, let_go=True):
        QTest.mousePress(self.view, button, pos=start)
        for share in (0.5, 1):
            QTest.mouseMove(self.view, start + by * share)
        if let_go:
            QTest.mouseRelease(self.view, button, pos=start + by)
            self.settle()

    def look(self):
        """(H, W, 3) from a grab of the whole pane, as a screenshot is made."""
        image = self.pane.grab(self.view.geometry()).toImage().convertToFormat(QImage.Format.Format_RGBX8888)
        return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)

    def colour(self, point, right=0):
        """Of the pixel that holds the point. The nearest corner's may lie on a line's smoothed edge."""
        x, y = np.floor(self.on_screen(point)).astype(int)
        return self.look()[y, x + right]

    @property
    def report(self):
        return self.pane.bar.report.text()


def fronts(pixels):
    return pixels[..., 0] > pixels[..., 1] + 50


def backs(pixels):
    return (pixels[..., 2] > 110) & (abs(pixels[..., 0] - pixels[..., 1]) < 25)


def shows(pixels, colour):
    return abs(pixels - colour.getRgb()[:3]).max(axis=-1) < 12


def paper_box(pixels):
    rows, columns = np.nonzero(fronts(pixels) | backs(pixels))
    return pixels[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


def difference_from_png(user, folder):
    """The mean difference of the paper's pixels, and the share of them that show the other side."""
    seen = user.look()[: -user.view.fontMetrics().height() - viewport.PROMPT_MARGIN]
    view = replace(
        user.pane.view, pixels=seen.shape[1::-1], background="#{:02x}{:02x}{:02x}".format(*BACKGROUND)
    )
    user.pane.model().save(folder / "model.png", view=view)
    saved = np.array(Image.open(folder / "model.png").convert("RGB"), int)
    paper = fronts(saved) | backs(saved)
    assert paper.mean() > 0.05
    swapped = fronts(saved) & backs(seen) | backs(saved) & fronts(seen)
    return abs(seen - saved)[paper].mean(), swapped[paper].mean()


@pytest.fixture
def renderer(request, monkeypatch):
    """With a parameter, the moving picture is left on the screen, so that it is what the test sees."""
    name = getattr(request, "param", None)
    monkeypatch.setenv("CREASELAB_OPENGL", "0" if name == "software" else "1")
    if name:
        monkeypatch.setattr(Pictures, "refine", lambda *_: None)
    return name


@pytest.fixture
def user(renderer, wait_until, monkeypatch):
    for module, name in (
        (live, "QUIET_SECONDS"),
        (viewport, "STILL_SECONDS"),
        (viewport, "FADE_SECONDS"),
        (orbit, "GLIDE_SECONDS"),
    ):
        monkeypatch.setattr(module, name, 1e-3)
    user = User(wait_until)
    assert renderer is None or user.view.pictures.renderer.startswith("OpenGL") == (renderer == "opengl")
    yield user
    user.pane.shut_down()
    user.pane.close()


@in_both_views
def test_the_slider_folds_a_valley_towards_the_viewer_and_nothing_is_mirrored(user):
    user.draw(design_of(("V", (1.5, 3), (0, 1.5))), 0)
    assert not backs(user.look()).any()
    slider = user.pane.bar.slider
    QTest.mousePress(slider, LEFT, pos=slider.rect().center())
    QTest.mouseMove(slider, QPoint(slider.width(), slider.height() // 2))
    user.wait_until(lambda: backs(user.look()).sum() > 500)
    assert not user.pane.is_settled, "the paper must stay soft while the slider is held"
    QTest.mouseRelease(slider, LEFT, pos=QPoint(slider.width(), slider.height() // 2))
    user.settle()
    assert user.pane.percent == 100
    assert "At rest, 100% folded" in user.report
    paper = paper_box(user.look())
    rows, columns = np.nonzero(backs(paper))
    assert len(rows) / fronts(paper).sum() == pytest.approx(1.125 / 9.75, rel=0.25)
    assert rows.mean() < 0.35 * len(paper)
    assert columns.mean() < 0.42 * paper.shape[1]

    QTest.keyClick(slider, Qt.Key.Key_Home)
    user.settle()
    assert user.pane.percent == -100
    assert backs(user.look()).sum() < 20, "as a mountain, the flap must lie behind"


@in_both_views
@pytest.mark.parametrize(("kind", "percent"), [("crane", 100), ("miura", 60), ("windmill-base", 100)])
def test_a_moving_picture_is_much_like_the_png(user, tmp_path, kind, percent):
    user.pane.set_percent(percent)
    user.editor.reset(creaselab.generate(kind))
    user.settle()
    difference, swapped = difference_from_png(user, tmp_path)
    assert difference < 16
    assert swapped < 0.02


def test_a_picture_at_rest_is_the_png(user, tmp_path):
    settlings = []
    user.pane.settled.connect(lambda: settlings.append(user.view.picture.is_fine))
    user.editor.reset(creaselab.generate("crane"))
    user.wait_until(lambda: settlings and user.pane.is_settled)
    assert all(settlings)
    assert difference_from_png(user, tmp_path)[0] < 0.5


@in_both_views
def test_the_camera_turns_pans_and_zooms_and_then_stays_the_users(user):
    user.draw(BOOK, 0)
    first = user.look()
    user.drag(QPoint(10, 10), QPoint(400, 0))
    assert backs(user.look()).sum() > 10 * fronts(user.look()).sum()
    user.push("best-view")
    user.settle()
    assert abs(user.look() - first).mean() < 0.5

    before = user.on_screen((1, 1))
    user.drag(QPoint(10, 10), QPoint(40, 20), MIDDLE)
    at, span = user.pixel((1, 1)), (user.pixel((3, 1)) - user.pixel((1, 1))).x()
    assert user.on_screen((1, 1)) - before == pytest.approx((40, 20), abs=0.1)
    nothing = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False
    user.view.wheelEvent(QWheelEvent(QPointF(at), QPointF(at), QPoint(), QPoint(0, -240), *nothing))
    user.settle()
    assert (user.pixel((1, 1)) - at).manhattanLength() <= 1
    assert (user.pixel((3, 1)) - at).x() == pytest.approx(span / 1.44, abs=2)
    assert fronts(user.look()).sum() == pytest.approx(fronts(first).sum() / 1.44**2, rel=0.05)

    camera = user.view.picture.shot.camera
    user.draw(BOOK, 80)
    assert user.view.picture.shot.camera is camera


@in_both_views
def test_a_point_follows_a_pull_and_springs_back(user):
    user.draw(BOOK, 0)
    user.push("pull")
    start, by = user.pixel((3.8, 1.5)), QPoint(-35, -70)
    user.drag(start, by, let_go=False)
    last = user.pane.controls.request
    user.wait_until(lambda: user.view.picture.shown.live.request is last and user.view.picture.shown.model)
    assert (user.pixel((3.8, 1.5)) - start - by).manhattanLength() < 20
    assert user.place((3.8, 1.5))[2] > 0.02
    assert shows(user.colour((3.8, 1.5)), overlay.HAND)
    QTest.mouseRelease(user.view, LEFT, pos=start + by)
    user.settle()
    assert user.pane.model().report.angle_max < 1
    assert user.editor.design is BOOK


@in_both_views
def test_pins_hold_and_are_marked_and_undone(user):
    user.draw(BOOK, 0)
    user.push("pin")
    for point in ((0.03, 0.03), (0.5, 2.5), (1.5, 1.5)):
        user.click(point)
    pins = user.editor.design.pins
    assert pins[0].point == pytest.approx((0, 0), abs=1e-9), "a pin near a corner goes to the corner"
    assert pins[1].point == pytest.approx((0.5, 2.5), abs=0.03)
    user.draw(user.editor.design, 50)
    assert user.place((1, 1))[2] == pytest.approx(0, abs=1e-3)
    assert user.place((4, 1))[2] == pytest.approx(0.075, abs=1e-3)
    assert shows(user.colour(pins[1].point, right=3), overlay.PIN)
    user.click(pins[1].point)
    assert user.editor.design.pins == (pins[0], pins[2])
    assert fronts(user.colour(pins[1].point, right=3))
    user.editor.undo()
    assert user.editor.design.pins == pins
    user.run("release")
    user.settle()
    assert not shows(user.look(), overlay.PIN).any()


@in_both_views
def test_a_rigid_face_is_tinted_until_it_is_clicked_again(user):
    user.draw(BOOK, 10)
    user.push("rigid")
    user.click((3, 1))
    ((x, _),) = user.editor.design.rigid
    assert x > 2
    assert fronts(user.colour((1, 2.5)))
    red, _, blue = user.colour((3.5, 2.5))
    assert blue > red
    user.click((3.5, 2.5))
    assert (user.editor.design.rigid, user.editor.undo_label) == ((), "Free face")
    assert fronts(user.colour((3.5, 2.5)))


@in_both_views
def test_a_crease_that_is_selected_in_one_view_shows_in_the_other(user):
    user.draw(design := design_of(("V", (1, 0), (1, 3)), ("M", (3, 0), (3, 3))), 15)
    valley, mountain = (design.pattern.assignments.tolist().index(letter) for letter in "VM")
    user.click((3.03, 1.4))
    assert user.editor.selection.edges.tolist() == [mountain]
    user.click((1, 2), Qt.KeyboardModifier.ShiftModifier)
    assert set(user.editor.selection.edges) == {mountain, valley}
    user.editor.select(Selection(np.array([valley])))
    user.settle()
    assert shows(user.colour((1, 1)), overlay.SELECTED)
    assert not shows(user.colour((3, 1)), overlay.SELECTED)
    user.click((2, 1.5))
    assert not shows(user.look(), overlay.SELECTED).any()


@in_both_views
def test_the_window_lives_while_the_solver_is_stuck_and_stop_stops_it(user, monkeypatch):
    user.draw(BOOK, 0)
    stop = user.pane.findChild(QToolButton, "fold-cancel")
    assert not stop.isEnabled()
    relax, gate = Equilibrium.relax, threading.Semaphore(2)
    monkeypatch.setattr(Equilibrium, "relax", lambda *given: gate.acquire(timeout=60) and relax(*given))
    user.pane.set_percent(100)
    user.wait_until(lambda: user.view.picture.shown.live.percent > 10)
    user.drag(QPoint(10, 10), QPoint(400, 0), let_go=False)
    user.wait_until(lambda: backs(user.look()).sum() > 5000)
    QTest.mouseRelease(user.view, LEFT)
    assert "Folding" in user.report
    user.push("cancel")
    gate.release(10_000)
    user.settle()
    assert "Stopped at 15%" in user.report
    assert not user.pane.model().report.converged
    user.push("restart")
    user.settle()
    assert "At rest, 100% folded" in user.report


@in_both_views
def test_each_side_takes_its_own_texture_the_right_way_round(user, tmp_path, monkeypatch):
    user.draw(BOOK, 0)
    texture = Image.new("RGB", (64, 64), "yellow")
    texture.paste("blue", (0, 0, 32, 32))
    texture.save(path := tmp_path / "quarter.png")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))

    def blue_quarters():
        user.settle()
        return [at for at in ((1, 0.7), (3, 0.7), (1, 2.3), (3, 2.3)) if user.colour(at).argmax() == 2]

    user.run("front-texture")
    assert blue_quarters() == [(1, 2.3)]
    user.drag(QPoint(10, 10), QPoint(400, 0))
    assert blue_quarters() == []
    user.run("back-texture")
    assert blue_quarters() == [(3, 2.3)]
    assert user.pane.view.back_texture == path.read_bytes()
    path.write_text("no image")
    user.run("front-texture")
    assert "quarter.png can't be put on the paper" in user.editor.message
    user.editor.undo()
    assert blue_quarters() == []


@in_both_views
def test_strain_colours_come_with_a_legend(user):
    user.draw(BOOK, 30)
    user.push("strain")
    user.settle()
    pixels = user.look()
    assert user.colour((1, 1.5)).min() > 150
    assert fronts(pixels[-90:]).sum() > 300
    assert not fronts(pixels[:-90]).any()
    assert user.pane.view.colouring == "strain"


def test_a_model_that_ends_edge_on_is_turned_unless_the_user_chose_the_view(user):
    user.draw(BOOK, 0)
    user.drag(QPoint(10, 10), QPoint(10, 0))
    user.draw(BOOK, 100)
    assert abs(user.view.picture.shot.camera.orientation[2, 0]) < 0.3
    user.draw(BOOK, 0)
    user.push("best-view")
    user.settle()
    user.draw(BOOK, 100)
    assert abs(user.view.picture.shot.camera.orientation[2, 0]) > 0.9


def test_play_folds_from_flat_through_the_steps_between_however_late_the_clock_is(user, monkeypatch):
    monkeypatch.setattr("creaselab.editing.fold_controls.PLAY_PERCENT_PER_SECOND", 1e6)
    user.draw(BOOK, 100)
    seen = []
    user.push("play")
    user.wait_until(lambda: seen.append(user.pane.controls.shown.live.percent) or user.pane.is_settled)
    assert min(seen) < 10
    assert any(20 < percent < 80 for percent in seen)
    assert (seen[-1], user.pane.controls.playing) == (100, False)


def test_the_adaptive_box_refines_the_paper(user):
    user.draw(creaselab.generate("bird-base"), 60)
    plain = user.pane.model().report
    user.pane.bar.adaptive.click()
    user.settle()
    assert user.pane.model().report.vertices > plain.vertices
    assert fronts(user.look()).any()
    user.choose(user.pane.bar.solver, "d")
    assert not user.pane.bar.adaptive.isEnabled()


def test_material_solver_and_back_end_can_be_chosen(user, monkeypatch):
    def no_gpu():
        raise BackendError("there is <no> GPU")

    monkeypatch.setattr(gpu, "shared_gpu", no_gpu)
    user.draw(BOOK, 50)
    bar = user.pane.bar
    user.choose(bar.material, "k")
    user.choose(bar.solver, "d")
    model = user.pane.model()
    assert (model.design.material.name, model.report.solver) == ("kami", "dynamic")
    assert model.report.angle_max < 1
    user.choose(bar.backend, "cu")
    assert "cuda back end can&#x27;t be used: there is &lt;no&gt; GPU" in user.report
    assert fronts(user.look()).any()
    user.editor.undo()
    user.settle()
    assert bar.material.currentText() == "Copy paper"


def test_a_design_that_cannot_be_folded_says_why_and_can_be_mended(user):
    user.draw(replace(BOOK, pins=[creaselab.Pin((9, 9))]), 50)
    assert "not on the paper" in user.report
    with pytest.raises(creaselab.InputError, match="not on the paper"):
        user.pane.model()
    user.run("release")
    user.settle()
    assert "At rest, 50% folded" in user.report


@pytest.mark.parametrize("renderer", ["software"], indirect=True)
@pytest.mark.parametrize("fault", ["library", "version", "shaders"])
def test_it_falls_back_when_opengl_fails(user, monkeypatch, fault):
    monkeypatch.delenv("CREASELAB_OPENGL")
    user.view.pictures.why_no_opengl = ""
    if fault == "library":
        monkeypatch.setitem(sys.modules, opengl.__name__, None)
    elif fault == "version":
        monkeypatch.setattr(opengl, "VERSION", (9, 0))
    else:
        monkeypatch.setattr(opengl.shaders, "FRAGMENT", "not GLSL")
    user.draw(BOOK, 30)
    assert "software renderer, since" in user.view.pictures.renderer
    assert fronts(user.colour((1, 1.5)))
