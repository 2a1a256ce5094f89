"""Light and dark colours. Widgets find theirs through the palette, so that they follow a switch."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

CHOICES = ("system", "light", "dark")


@dataclass(frozen=True, eq=False)
class Theme:
    window: str
    field: str
    rule: str
    text: str
    quiet: str
    accent: str
    tint: str
    """Behind whatever is switched on."""
    desk: str
    paper: str
    grid: str
    highlight: str
    selection: str
    """Under a selected line, whose own colour must still show."""
    fault: str
    alarm: str
    """Behind an error."""
    lines: Mapping[str, str]
    """By the line's letter."""


LIGHT = Theme(
    window="#f5f5f7",
    field="#ffffff",
    rule="#d5d7dc",
    text="#22252b",
    quiet="#666c78",
    accent="#2563d9",
    tint="#dbe6fb",
    desk="#e6e8ec",
    paper="#ffffff",
    grid="#dde1e8",
    highlight="#ffb81f",
    selection="#ffd166",
    fault="#b4400b",
    alarm="#fde6d8",
    lines={
        "M": "#d92f2f",
        "V": "#1f62d6",
        "B": "#22252b",
        "C": "#14914b",
        "U": "#b23fc4",
        "F": "#9a9483",
        "G": "#13a3b5",
    },
)
DARK = Theme(
    window="#26282d",
    field="#1c1e22",
    rule="#41454e",
    text="#e4e6ea",
    quiet="#9ca3af",
    accent="#6ea3ff",
    tint="#30425f",
    desk="#191a1e",
    paper="#2c2f36",
    grid="#41454f",
    highlight="#d99a12",
    selection="#7a6220",
    fault="#ffa257",
    alarm="#553420",
    lines={
        "M": "#ff6e66",
        "V": "#66a8ff",
        "B": "#e4e6ea",
        "C": "#4fd186",
        "U": "#dd8bea",
        "F": "#8f8b7e",
        "G": "#3fc6d6",
    },
)

STYLE = """
QToolBar {{ border: none; background: {window}; spacing: 2px; padding: 4px; }}
QToolBar#main {{ border-bottom: 1px solid {rule}; }}
QToolBar#tools {{ border-right: 1px solid {rule}; }}
QToolBar::separator {{ background: {rule}; width: 1px; height: 1px; margin: 5px; }}
QToolButton {{ border: 1px solid transparent; border-radius: 5px; padding: 3px; }}
QToolButton:hover, QToolButton:focus {{ border-color: {rule}; background: {field}; }}
QToolButton:checked, QToolButton:pressed {{ border-color: {accent}; background: {tint}; }}
QMenuBar {{ border: none; background: {window}; }}
QStatusBar {{ border-top: 1px solid {rule}; }}
QStatusBar::item {{ border: none; }}
QSplitter::handle {{ background: {rule}; }}
QTabWidget::pane {{ border: none; border-top: 1px solid {rule}; }}
QTabBar::tab {{ padding: 7px 12px; border: none; border-bottom: 2px solid transparent; color: {quiet}; }}
QTabBar::tab:selected {{ color: {text}; border-bottom-color: {accent}; }}
QTabBar::tab:hover {{ color: {text}; }}
QToolTip {{ color: {text}; background: {field}; border: 1px solid {rule}; padding: 5px; }}
QCheckBox::indicator:unchecked {{
    width: 12px; height: 12px; border: 1px solid {quiet}; border-radius: 2px; background: {field};
}}
QLabel[role="heading"] {{ font-weight: 600; padding-top: 6px; }}
QLabel[role="note"] {{ color: {quiet}; }}
QLabel[role="failure"] {{ color: {fault}; }}
QFrame[role="notice"] {{ background: {tint}; border-bottom: 1px solid {rule}; }}
QFrame[role="alarm"] {{ background: {alarm}; border-bottom: 1px solid {rule}; }}
QListView#gallery {{ border: none; background: {window}; outline: none; }}
QListView#gallery::item {{ border: 1px solid {rule}; border-radius: 8px; background: {field}; padding: 6px; }}
QListView#gallery::item:hover, QListView#gallery::item:selected {{
    border: 2px solid {accent}; padding: 5px; background: {field}; color: {text};
}}
"""


def current_theme() -> Theme:
    window = QGuiApplication.palette().window().color()
    return DARK if window.lightnessF() < 0.5 else LIGHT


def apply_theme(choice: str) -> None:
    """`choice` is one of `CHOICES`."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    theme = DARK if choice == "dark" or (choice != "light" and system_is_dark) else LIGHT
    style = STYLE.format(**asdict(theme))
    if application.styleSheet() == style:
        return
    if not application.styleSheet():
        application.setStyle("Fusion")
    application.setPalette(_palette(theme))
    application.setStyleSheet(style)


def _palette(theme: Theme) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.window), QColor(theme.window))
    for colour, roles in (
        (theme.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (theme.field, (role.Base, role.ToolTipBase, role.HighlightedText)),
        (theme.window, (role.AlternateBase,)),
        (theme.accent, (role.Highlight, role.Accent, role.Link)),
        (theme.quiet, (role.PlaceholderText,)),
        (theme.rule, (role.Mid,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    faded = QColor(theme.quiet)
    faded.setAlphaF(0.7)
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, faded)
    return palette
