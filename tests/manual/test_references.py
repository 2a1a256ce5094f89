"""What the manual points to exists, and what exists is in the manual."""

import re

import pytest

import creaselab
from creaselab.cli.main import COMMANDS
from creaselab.formats import fold
from listing import flags_of
from pages import PAGES, ROOT, anchors_of, links_of, prose_of

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
FOLDERS = "examples|tests|benchmarks|docs|origami|mesh_editor|cuda_src|gui"


@each_page
def test_links_lead_somewhere(page):
    broken = []
    for link in links_of(page):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if "://" not in link and not (target.exists() and (not anchor or anchor in anchors_of(target))):
            broken.append(link)
    assert broken == []


@each_page
def test_files_that_are_named_exist(page):
    named = re.findall(rf"[ `]((?:{FOLDERS})/[\w./-]*[\w/])", page.read_text(encoding="utf-8"))
    assert [name for name in named if "NAME" not in name and not (ROOT / name).exists()] == []


def test_every_page_and_picture_is_linked():
    linked = {(page.parent / link.partition("#")[0]).resolve() for page in PAGES for link in links_of(page)}
    assert {path.resolve() for path in (ROOT / "docs").rglob("*.*")} - linked == set()


def test_the_flags_in_the_manual_are_those_of_the_commands():
    flags = {flag for command in COMMANDS for flag in flags_of(command)}
    for_users = [page for page in PAGES if page.name not in ("performance.md", "architecture.md")]
    named = {flag for page in for_users for flag in re.findall(r"(?<=[ `])--[a-z][a-z\d-]*", prose_of(page))}
    assert named - flags - {"--help", "--version"} == set()
    everything = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    own = {flag for command in COMMANDS for flag in flags_of(command, kinds=False)}
    assert {flag for flag in own - {"--output"} if not re.search(rf"{flag}(?![\w-])", everything)} == set()


def test_every_key_of_a_design_is_in_the_manual():
    formats = prose_of(ROOT / "docs/formats.md")
    keys = [value for name, value in vars(fold).items() if name.endswith("_KEY")]
    assert keys
    assert [key for key in keys if f"| `{key}` |" not in formats] == []


def test_every_command_and_public_name_is_in_the_manual():
    commands, api = (prose_of(ROOT / "docs" / name) for name in ("commands.md", "api.md"))
    assert [name for name in COMMANDS if not re.search(rf"\| \[?`{name}\b", commands)] == []
    assert [name for name in creaselab.__all__ if not re.search(rf"`(creaselab\.)?{name}\b", api)] == []
