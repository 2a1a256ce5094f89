"""Scenes in the real window: placed with the mouse, run, and scrubbed."""

import json
import shutil
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import creaselab
from creaselab import Design, Scene
from creaselab.editing.scene.entries import Address
from creaselab.render.picture import SOLID_COLOUR
from creaselab.scenes import running
from creaselab_gui.gallery import Gallery
from creaselab_gui.theme import DARK, LIGHT
from hands import LEFT, is_near, pixels_of

EXAMPLES = Path(__file__).parents[2] / "examples"
STRIP = """
[[bodies]]
rectangle = ["100 mm", "20 mm"]
mesh_size = "10 mm"
material = { thickness = "0.2 mm", youngs_modulus = "4 GPa", poisson_ratio = 0 }
"""
LOADED = f"""{STRIP}
[[supports]]
edge = "left"
hold = "clamped"
[[loads]]
edge = "right"
force = "8 mN"
[path]
steps = 5
[analysis]
modes = 1
"""


@pytest.fixture(autouse=True)
def small_pictures(monkeypatch):
    """Soft shadows at full size would take most of these tests' time."""
    monkeypatch.setattr("creaselab.render.shot.FINE_PIXELS", 40_000)


def opened(hands, text):
    Path("strip.toml").write_text(text)
    hands.keys("Ctrl+O", answers=["strip.toml"])
    return hands.window.scene


def choose(scene, name):
    entries = scene.panel.list
    (item,) = entries.findItems(name, Qt.MatchFlag.MatchExactly)
    entries.scrollToItem(item)
    QTest.mouseClick(entries.viewport(), LEFT, pos=entries.visualItemRect(item).center())


def click_plot(plot, point):
    QTest.mouseClick(plot, LEFT, pos=QPoint(*np.rint(plot.to_pixels(point)).astype(int).tolist()))


def shown_positions(scene, wait_until):
    wait_until(lambda: scene.pane.is_settled)
    return scene.pane.view.picture.shot.shape.surface.positions


def test_a_cantilever_is_set_up_with_the_mouse_run_scrubbed_and_saved(hands, wait_until):
    scene = opened(hands, STRIP)
    pane, player = scene.pane, scene.player
    hands.keys("U")
    hands.click((0, 0.007))
    hands.type_into(scene.panel.controls["hold"].lineEdit(), "clamped")
    hands.keys("Shift+U")
    hands.drag((0.1, 0), (0.1, 0.02))
    hands.type_into(scene.panel.controls["force"], "0.2 mN")
    choose(scene, "Analysis")
    hands.type_into(scene.panel.controls["modes"], "2")
    assert hands.share_drawn((0.1, 0), (0.1, 0.02), LIGHT.lines["C"]) > 0.7

    hands.keys("Ctrl+Return")
    last = shown_positions(scene, wait_until)
    bending = 4e9 * 0.02 * 0.2e-3**3 / 12
    assert last[:, 2].min() == pytest.approx(-0.2e-3 * 0.1**3 / (3 * bending), rel=0.03)
    assert is_near(pixels_of(pane.view), LIGHT.lines["C"], 30).sum() > 30
    assert is_near(pixels_of(pane.plot), LIGHT.accent, 30).sum() > 200

    displacement, force = point = player.curve.points[7]
    click_plot(pane.plot, point)
    assert shown_positions(scene, wait_until)[:, 2].min() == pytest.approx(-displacement, rel=0.01)
    assert pane.timeline.value() == 7
    assert player.caption.endswith(f"{force * 1e6:.4g} \N{MICRO SIGN}N")

    pane.tabs.setCurrentWidget(pane.findings)
    (mode,) = pane.findings.findItems("Mode 2", Qt.MatchFlag.MatchExactly)
    QTest.mouseClick(pane.findings.viewport(), LEFT, pos=pane.findings.visualItemRect(mode).center())
    assert np.array_equal(shown_positions(scene, wait_until), player.run.result.modes[1])

    Path("out").mkdir()
    hands.answering(hands.window.commands["scene-save-results"].trigger, "out")
    wait_until(lambda: not scene.saving)
    assert json.loads(Path("out/report.json").read_text())["converged"]
    hands.answering(hands.window.commands["scene-export"].trigger, "again.toml")
    hands.keys("Ctrl+S", answers=["again.fold"])
    assert "rectangle" in Path("again.toml").read_text()
    for name in ("again.toml", "again.fold"):
        assert creaselab.run(name).frames[-1].positions == pytest.approx(last, abs=1e-9)


def test_two_clicks_stitch_a_tube_and_show_which_ends_meet(hands):
    scene = hands.window.scene
    hands.window.choose_theme("dark")
    hands.keys("Q")
    hands.click((0, 0.4))
    hands.hover((1, 0.4))
    assert hands.editor.preview.aids.tolist() == [[[0, 0], [1, 0]], [[0, 1], [1, 1]]]
    hands.click((1, 0.4))
    assert hands.editor.design.scene == Scene(stitches=[{"between": ["left", "right"]}])

    def is_crossed():
        return hands.share_drawn((0.2, 0.2), (0.4, 0.4), DARK.lines["U"]) > 0.4

    assert not is_crossed()
    hands.keys("J")
    assert scene.panel.controls["reverse"].isChecked()
    assert is_crossed()
    scene.panel.list.setFocus()
    QTest.keyClick(scene.panel.list, Qt.Key.Key_Delete)
    assert hands.editor.design.scene is None
    hands.keys("Ctrl+Z")
    assert hands.editor.design.scene.stitches[0].reverse


def test_a_bad_value_is_explained_beside_its_box_and_changes_nothing(hands):
    scene = opened(hands, LOADED)
    choose(scene, "Load 1")
    before = hands.editor.design
    hands.type_into(scene.panel.controls["force"], "3 mm")
    assert hands.editor.design is before
    assert "is a length, and a force is needed" in scene.panel.problem.text()
    assert scene.panel.controls["force"].text() == "8 mN"
    choose(scene, "Path")
    assert "distance" not in scene.panel.controls
    QTest.keyClick(scene.panel.controls["control"], Qt.Key.Key_Down)
    assert scene.panel.controls["distance"].text() == "10 mm"
    hands.type_into(scene.panel.controls["distance"], "30")
    assert hands.editor.design.scene.path.distance == 0.03


def test_a_run_shows_its_curve_as_it_grows_and_can_be_stopped(hands, wait_until, monkeypatch):
    gate, follow = threading.Event(), running.follow

    def held_back(*arguments):
        for number, point in enumerate(follow(*arguments)):
            if number == 3:
                gate.wait()
            yield point

    monkeypatch.setattr(running, "follow", held_back)
    scene = opened(hands, LOADED)
    hands.keys("Ctrl+Return")
    try:
        wait_until(lambda: scene.player.curve and len(scene.player.curve.points) == 3)
        wait_until(lambda: scene.pane.progress.value() > 0)
        assert scene.pane.progress.value() < scene.pane.progress.maximum()
        hands.keys("Ctrl+Shift+Return")
    finally:
        gate.set()
    wait_until(lambda: scene.pane.is_settled)
    assert scene.pane.status.text() == "Stopped. The 3 frames so far are kept."
    assert not scene.player.run.result.converged

    hands.keys("Ctrl+Space")
    assert scene.player.number < 2
    wait_until(lambda: scene.pane.is_settled)
    assert scene.player.number == 2
    choose(scene, "Load 1")
    hands.type_into(scene.panel.controls["force"], "1")
    assert not shown_positions(scene, wait_until)[:, 2].any()
    assert "has changed" in scene.pane.status.text()
    hands.keys("Ctrl+Z")
    assert shown_positions(scene, wait_until)[:, 2].min() < -0.01


def test_a_scene_that_cannot_run_says_why(hands, wait_until):
    scene = opened(hands, f'{STRIP}[[loads]]\nedge = "right"')
    hands.keys("Ctrl+Return")
    wait_until(lambda: scene.pane.is_settled)
    assert "nothing holds the model" in scene.pane.status.text()
    Path("bad.toml").write_text(STRIP.replace("mesh_size", "mesh_sise"))
    hands.keys("Ctrl+O", answers=["bad.toml"])
    assert "bad.toml: bodies[0].mesh_sise" in hands.window.notices.shown["error"].text


def test_a_support_that_loses_its_paper_is_reported_until_undo(hands):
    window = hands.window
    window.files.start(replace(Design.blank(), scene=Scene(supports=[{"at": ["50%", "50%"]}])))
    hands.keys("L")
    for side in [((0.3, 0.3), (0.7, 0.3)), ((0.7, 0.3), (0.5, 0.8)), ((0.5, 0.8), (0.3, 0.3))]:
        hands.drag(*side)
    assert "Support 1" in window.notices.shown["scene"].text
    assert window.scene.panel.list.findItems("! Lost its place", Qt.MatchFlag.MatchExactly, 1)
    hands.keys("Ctrl+Z")
    assert "scene" not in window.notices.shown


def test_stable_states_are_marked_and_show_their_shapes(hands, wait_until):
    tube = Scene.load(EXAMPLES / "kresling.toml").changed({"bodies[0].mesh_size": "200 mm", "path.steps": 4})
    tube.save("tube.toml")
    hands.window.files.drop(Path("tube.toml"))
    scene = hands.window.scene
    hands.keys("Ctrl+Return")
    wait_until(lambda: scene.pane.is_settled)
    assert len(scene.player.curve.states) == 2
    assert is_near(pixels_of(scene.pane.plot), LIGHT.lines["C"], 30).sum() > 60
    click_plot(scene.pane.plot, scene.player.curve.states[1])
    assert np.array_equal(shown_positions(scene, wait_until), scene.player.run.result.stable_states[1])
    x, y = np.floor(scene.pane.plot.to_pixels(scene.player.curve.states)).astype(int).T
    assert is_near(pixels_of(scene.pane.plot)[y, x], LIGHT.highlight, 5).tolist() == [False, True]


def test_an_example_opens_with_its_other_bodies(hands, wait_until):
    scene = hands.window.scene
    hands.window.show_gallery()
    QTest.mouseClick(hands.window.findChild(Gallery).others["Soft pad"], LEFT)
    assert scene.player.run
    scene.player.cancel()
    wait_until(lambda: scene.pane.is_settled)
    assert Address("bodies", 1) in scene.editor.entries
    assert scene.pane.isVisible()
    assert not hands.window.fold.isVisible()
    shot = scene.pane.view.picture.shot
    assert set(map(tuple, shot.colours()[0].tolist())) == {shot.look.colours[0], tuple(SOLID_COLOUR.tolist())}
    hands.keys("F10")
    assert hands.window.fold.isVisible()


def test_another_body_is_clicked_on_the_model(hands, wait_until):
    lid = '[[bodies]]\nname = "lid"\nrectangle = ["100 mm", "60 mm"]\nposition = [0, "50 mm", 0]\n'
    scene = opened(hands, STRIP + lid)

    def click(x, y):
        shown_positions(scene, wait_until)
        pixel = scene.pane.view.picture.shot.camera.project(np.array([(x, y, 0)]))[0, :2]
        QTest.mouseClick(scene.pane.view, LEFT, pos=QPoint(*map(round, pixel)))
        return hands.editor.design.scene

    click(0.05, 0.08)
    assert scene.editor.chosen == Address("bodies", 1)
    hands.keys("Shift+U")
    (load,) = click(0.03, 0.09).loads
    assert (load.body, load.at[0]) == ("lid", pytest.approx((0.03, 0.04), abs=2e-3))
    hands.keys("U")
    assert [(each.body, each.edge) for each in click(0.05, 0.1095).supports] == [("lid", "top")]
    hands.keys("Q")
    click(0.05, 0.0195)
    (seam,) = click(0.05, 0.0505).stitches
    assert ([(each.body, each.edge) for each in seam.between], seam.reverse) == (
        [(None, "top"), ("lid", "bottom")],
        False,
    )
    hands.keys("Shift+Q")
    click(0.03, 0.09)
    assert scene.editor.chosen == Address("loads", 0)


DRAPE = """
gravity = true
[[bodies]]
rectangle = ["300 mm", "300 mm"]
fabric = "cotton"
position = ["-150 mm", "-150 mm", "90 mm"]
[[obstacles]]
sphere = "80 mm"
[motion]
duration = "0.3 s"
frames = 8
[remeshing]
shortest = "30 mm"
longest = "100 mm"
"""


def test_cloth_is_scrubbed_in_any_order_with_its_mesh_sizing_and_obstacles(hands, wait_until):
    scene = opened(hands, DRAPE)
    pane, commands = scene.pane, hands.window.commands
    hands.keys("Ctrl+Return")
    wait_until(lambda: pane.is_settled)
    frames = scene.player.run.result.frames
    assert len({len(frame.positions) for frame in frames}) > 1
    for number in (6, 0, 8, 3):
        pane.timeline.setValue(number)
        own = frames[number].positions
        assert np.array_equal(shown_positions(scene, wait_until)[: len(own)], own)

    def after(name):
        commands[f"scene-{name}"].trigger()
        wait_until(lambda: pane.is_settled)
        return pixels_of(pane.view)[40:-70]

    def grey(pixels):
        return ((pixels[..., 2] - pixels[..., 0] > 12) & (pixels[..., 2] < 220)).sum()

    plain = pixels_of(pane.view)[40:-70]
    bare = pixels_of(hands.view)
    meshed = after("mesh")
    assert (pixels_of(hands.view) != bare).any(axis=2).sum() > 3000
    assert ((plain - meshed)[..., 0] > 30).sum() > 1000
    assert grey(after("obstacles")) < grey(meshed) / 10
    after("sizing")
    staged = pane.view.picture.shot.shape
    assert (staged.legend.labels[0], staged.legend.labels[-1]) == ("100", "30")
    wanted = frames[3].sizing[frames[3].triangles, 0].mean(axis=1)
    assert staged.paints[wanted.argmin()].sum() < staged.paints[wanted.argmax()].sum()

    shutil.copytree(frames.folder, "out/cache")
    last = frames[-1].positions
    for reopen in (lambda: opened(hands, DRAPE), lambda: scene.open_results(Path("out"))):
        reopen()
        assert np.array_equal(shown_positions(scene, wait_until), last)
        assert pane.status.text() == "9 frames of an earlier run."
    hands.keys("Ctrl+Return")
    wait_until(lambda: pane.is_settled)
    assert scene.player.run.result.report["cloth"]["frames_reused"] == 9
    opened(hands, DRAPE.replace("80 mm", "70 mm"))
    assert scene.player.run is None


def test_the_scene_and_the_pose_take_turns(hands):
    window = hands.window
    for key, shown in (
        ("F10", window.scene.pane),
        ("Ctrl+Shift+B", window.posing.pane),
        ("F10", window.scene.pane),
    ):
        hands.keys(key)
        assert [
            each for each in (window.fold, window.scene.pane, window.posing.pane) if each.isVisible()
        ] == [shown]
