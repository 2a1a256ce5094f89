"""What the manual points to exists, and what exists is in the manual."""

import re

import pytest

from pages import PAGES, ROOT, anchors_of, links_of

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
