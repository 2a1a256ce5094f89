"""Ties the scene's panel, pane and marks to the window, and gives it their commands."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QSplitter

from creaselab.editing.commands import Command
from creaselab.editing.scene import tools
from creaselab.editing.scene.opening import design_of, example_scenes, standing_alone
from creaselab.editing.scene.scene_editor import SceneEditor
from creaselab.editing.scene.staging import Colouring
from creaselab.render.shot import Look
from creaselab.scenes.schema import Scene
from creaselab_gui.dialogs import choose_output
from creaselab_gui.rows import Rows
from creaselab_gui.scene.marks import draw_on_pattern
from creaselab_gui.scene.pane import ScenePane
from creaselab_gui.scene.panel import ScenePanel
from creaselab_gui.watching import watch
from creaselab_mesh.tools.tool import Tool

if TYPE_CHECKING:
    from creaselab_gui.window import MainWindow

MOST_PROBLEMS = 3


class SceneWorkspace(QObject):
    """Make it before the window's menus, and call `lay_out` after them."""

    _saved = Signal(object, object)

    def __init__(self, window: MainWindow, home: Path) -> None:
        super().__init__(window)
        self._window = window
        self.editor = SceneEditor(window.editor)
        self._look = Look()
        self.pane, self.panel = ScenePane(self.editor, self._paper, home / "frames"), ScenePanel(self.editor)
        self.player = self.pane.player
        self.commands = tuple(self._commands())
        self.saving: Future[None] | None = None
        self._writer = ThreadPoolExecutor(1, "creaselab-results")
        self._flat_edges: object = None
        self._problems: list[str] = []
        self._saved.connect(self._end_saving)

    def lay_out(self) -> None:
        window, scene = self._window, self.editor
        self.pane.hide()
        self.pane.lay_out(window.commands.__getitem__)
        self.panel.lay_out(window.commands.__getitem__)
        views = window.pattern.parentWidget()
        assert isinstance(views, QSplitter)
        views.insertWidget(views.indexOf(window.panels), self.pane)
        views.setStretchFactor(views.indexOf(self.pane), 1)
        self._views = views
        window.panels.add(self.panel, "Scene")
        window.pattern.overlays.append(partial(draw_on_pattern, scene=scene, player=self.player))
        window.files.started.connect(self._welcome)
        self.pane.changed.connect(self._follow_pane)
        watch(
            window.editor,
            lambda: (scene.marks, scene.chosen, window.editor.design.pattern),
            self._follow_marks,
        )

    def set_shown(self, shown: bool) -> None:
        """The pane takes the place of whichever model is shown."""
        if shown == self.pane.isHidden():
            self._window.posing.show(False)
            views, coming = self._views, self.pane if shown else self._window.fold
            first, *middle, last = views.sizes()
            going = [each for n in range(len(middle)) if (each := views.widget(n + 1)) and each is not coming]
            coming.show()
            for widget in going:
                widget.hide()
            sizes = [first, *[0] * len(middle), last]
            sizes[views.indexOf(coming)] = sum(middle) or first
            if views.isVisible():
                views.setSizes(sizes)
            self.pane.wake()
        if shown:
            self._window.panels.reveal(self.panel)

    def run(self) -> None:
        self.set_shown(True)
        self.player.start(self._window.fold.controls.request.backend)

    def export(self) -> None:
        files = self._window.files
        suggested = files.document.suggested_path(".toml", files.folder)
        if path := choose_output(self._window, "Export the scene", suggested, {".toml": "Scene"}):
            standing_alone(self._window.editor.design).save(path)
            files.document.exporting_to(path)
            self._window.editor.say(f"Exported {path.name}, which creaselab run reads.")

    def save_results(self) -> None:
        result, window = self.player.run and self.player.run.result, self._window
        if result and (
            name := QFileDialog.getExistingDirectory(
                window, "A folder for the results", str(window.files.folder)
            )
        ):
            window.notices.post("results", f"Saving the results in {name}")
            self.saving = self._writer.submit(result.save, name)
            self.saving.add_done_callback(lambda done: self._saved.emit(name, done.exception()))

    def open_results(self, folder: Path | None = None) -> None:
        """The frames of cloth that `creaselab run` left, with the scene that they are of."""
        from creaselab.scenes.cloth.running import load_run

        window = self._window
        name = folder or QFileDialog.getExistingDirectory(window, "A run of cloth", str(window.files.folder))
        if name and window.files.new(design_of(load_run(name).scene)):
            self.player.read(Path(name))

    def open_example(self, path: Path) -> None:
        if self._window.files.new(design_of(Scene.load(path))):
            self.run()

    def shut_down(self) -> None:
        self.pane.shut_down()
        self._writer.shutdown()

    def _end_saving(self, name: str, error: BaseException | None) -> None:
        self.saving = None
        self._window.notices.withdraw("results")
        if error:
            self._window.report(error)
        else:
            self._window.editor.say(f"Saved the results in {name}.")

    def _paper(self) -> Look:
        if (colours := self._window.fold.controls.look.colours) != self._look.colours:
            self._look = Look(colours)
        return self._look

    def _welcome(self) -> None:
        self.player.recall()
        self.pane.view.fit()
        scene = self._window.editor.design.scene
        self.set_shown(bool(scene and scene._given() != ["stitches"]))

    def _follow_pane(self) -> None:
        self._window.commands.refresh()
        if (edges := self.player.flat_edges) is not self._flat_edges:
            self._flat_edges = edges
            self._window.pattern.update()

    def _follow_marks(self) -> None:
        self._window.pattern.update()
        self.pane.view.update()
        if (problems := self.editor.problems) != self._problems:
            self._problems = problems
            self._window.notices.withdraw("scene")
            if problems:
                more = [f"And {len(problems) - MOST_PROBLEMS} more."] if problems[MOST_PROBLEMS:] else []
                self._window.notices.post("scene", "\n".join(problems[:MOST_PROBLEMS] + more), alarm=True)

    def _commands(self) -> Iterator[Command]:
        scene, player, editor = self.editor, self.player, self._window.editor

        row = Rows("scene", "Scene", {"examples": "Examples"})

        def tool(tool: Tool, shortcut: str, help: str) -> Command:
            def use() -> None:
                editor.use(tool)
                self._window.panels.reveal(self.panel)
                if tool is not tools.STITCH:  # The folded model shows a seam as soon as it is made.
                    self.set_shown(True)

            return row(
                "tools",
                tool.name.removeprefix("scene-"),
                tool.label,
                shortcut,
                help,
                use,
                checked=lambda: editor.tool is tool,
            )

        def switch(name: str, label: str, help: str, enabled: Callable[[], bool] = lambda: True) -> Command:
            def is_on() -> bool:
                return bool(getattr(player.showing, name))

            return row(
                "show", name, label, "", help, lambda: player.show(**{name: not is_on()}), enabled, is_on
            )

        def colouring(
            name: Colouring, label: str, help: str, enabled: Callable[[], bool] = lambda: True
        ) -> Command:
            def is_on() -> bool:
                return player.showing.colouring == name

            return row(
                "show",
                name,
                label,
                "",
                help,
                lambda: player.show(colouring="paper" if is_on() else name),
                enabled,
                is_on,
            )

        help = "Shows the scene in place of the folded model, or that again."
        pane = self.pane
        yield row(
            "pane",
            "show",
            "Show the scene",
            "F10",
            help,
            lambda: self.set_shown(pane.isHidden()),
            checked=lambda: not pane.isHidden(),
        )
        yield tool(tools.STITCH, "Q", "Stitches one edge to another.")
        yield tool(tools.SUPPORT, "U", "Holds a point, a line or an area.")
        yield tool(tools.LOAD, "Shift+U", "Pushes on a point, a line or an area.")
        yield tool(tools.STIFFNESS, "Shift+J", "Gives a crease a stiffness of its own.")
        yield tool(tools.PIN, "Shift+P", "Pins a point, a line or an area of cloth.")
        yield tool(scene.choosing, "Shift+Q", "Chooses a seam, a support or a load, or moves it.")
        yield row(
            "entry",
            "reverse",
            "Reverse the seam",
            "J",
            "Makes the chosen seam's other ends meet.",
            scene.reverse,
            lambda: scene.can_reverse,
        )
        yield row(
            "entry",
            "delete",
            "Delete the entry",
            "Ctrl+Del",
            "Takes the chosen entry out of the scene.",
            scene.delete,
            lambda: scene.can_delete,
        )
        yield row(
            "run",
            "run",
            "Run",
            "Ctrl+Return",
            "Assembles the scene, and follows its loads or its motion.",
            self.run,
        )
        yield row(
            "run",
            "stop",
            "Stop",
            "Ctrl+Shift+Return",
            "Stops the run, and keeps its frames so far.",
            player.cancel,
            lambda: player.is_running,
        )
        for name, label, shortcut, help, run in (
            ("play", "Play", "Ctrl+Space", "Plays the run's frames, or pauses.", player.toggle_play),
            ("back", "Frame before", ",", "Shows the frame before.", lambda: player.go_to(player.number - 1)),
            ("on", "Next frame", ".", "Shows the next frame.", lambda: player.go_to(player.number + 1)),
        ):
            yield row("frames", name, label, shortcut, help, run, lambda: player.count > 1)
        yield switch("mesh", "Mesh", "Draws every triangle, on the model and on the pattern.")
        yield colouring("strain", "Strain", "Colours the sheets by how far they are stretched.")
        yield colouring(
            "sizing",
            "Sizing field",
            "Colours cloth by the edge length that the remesher wants.",
            lambda: player.has("remeshing"),
        )
        yield switch(
            "obstacles",
            "Obstacles",
            "Shows what the cloth must stay out of.",
            lambda: player.has("obstacles"),
        )
        yield switch("marks", "Seams, supports and loads", "Draws them on the model.")
        yield row(
            "files",
            "export",
            "Export the scene...",
            "",
            "Writes the scene as TOML, for creaselab run.",
            self.export,
        )
        help = "Writes the frames, the curve, its plot and the report into a folder."
        yield row(
            "files",
            "save-results",
            "Save the results...",
            "",
            help,
            self.save_results,
            lambda: player.can_save and not self.saving,
        )
        help = "Shows the frames of cloth that a run left in a folder."
        yield row("files", "open-results", "Open a run of cloth...", "", help, self.open_results)
        for path in example_scenes():
            label = path.stem.replace("_", " ").capitalize()
            yield row(
                "examples",
                f"example-{path.stem}",
                label,
                "",
                "Opens this scene and runs it.",
                partial(self.open_example, path),
            )
